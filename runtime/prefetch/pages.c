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

// The kernel takes the faults that reading the pages would, and gives an error for a bad one. Gives
// false also where the system has no such call.
static bool populate(Range range) {
#ifdef MADV_POPULATE_READ
    uint64_t start = page_start(range.start);
    return madvise(as_pointer(start), range.end - start, MADV_POPULATE_READ) == 0;
#else
    (void)range;
    return false;
#endif
}

// MADV_WILLNEED reads no more than it is told to, but into small pages, and so more slowly than
// the read-ahead that faults set off.
void dcgrt_request_pages(Range range, bool is_long) {
    if (is_long && populate(range)) {
        return;
    }
    for (uint64_t start = page_start(range.start); start < range.end; start += ADVICE_BYTES) {
        madvise(as_pointer(start), lesser(range.end - start, ADVICE_BYTES), MADV_WILLNEED);
    }
}

// Where the system has no way to wait, a request counts as over once it is made.
void dcgrt_await_pages(Range range) {
    if (dcgrt_page_state(range.end - 1) == PAGE_ON_DISK) {
        populate(range);
    }
}

int64_t dcgrt_disk_reads(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1 + usage.ru_inblock + usage.ru_majflt;
}
