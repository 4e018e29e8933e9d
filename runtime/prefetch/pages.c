// Asking the system about the host's pages, and for them. Only the kernel looks at these addresses,
// and where nothing is mapped it gives an error, which is of no interest.
#include "runtime/prefetch/prefetcher.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Linux silently cuts a MADV_WILLNEED down to the disk's largest transfer, which few have smaller
// than this.
enum { ADVICE_BYTES = 256 << 10 };

static uint64_t page_start(uint64_t address) {
    return address & -(uint64_t)getpagesize();
}

static void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

PageState dcgrt_page_state(uint64_t address) {
    unsigned char state = 0;
    if (mincore(as_pointer(page_start(address)), 1, (void *)&state) != 0) {
        return PAGE_UNMAPPED;
    }
    return state & 1 ? PAGE_IN_MEMORY : PAGE_ON_DISK;
}

void dcgrt_request_pages(Range range) {
    for (uint64_t start = page_start(range.start); start < range.end; start += ADVICE_BYTES) {
        madvise(as_pointer(start), lesser(range.end - start, ADVICE_BYTES), MADV_WILLNEED);
    }
}

// Where the system has no way to wait but to touch the pages, a request counts as over when made.
void dcgrt_await_pages(Range range) {
#ifdef MADV_POPULATE_READ
    if (dcgrt_page_state(range.end - 1) == PAGE_ON_DISK) {
        uint64_t start = page_start(range.start);
        madvise(as_pointer(start), range.end - start, MADV_POPULATE_READ);
    }
#else
    (void)range;
#endif
}

int64_t dcgrt_disk_reads(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1 + usage.ru_inblock + usage.ru_majflt;
}
