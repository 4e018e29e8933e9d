// Device memory. Each allocation has pages of its own between two guards, so the processor checks
// every access.
#include "internal.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Wide enough for an access that is a long row away. It costs only addresses.
enum { GUARD_BYTES = 1 << 20 };

typedef struct Allocation {
    DeviceMemory memory;
    char *pages;
    size_t page_bytes;
    struct Allocation *next;
} Allocation;

static Allocation *live;
static Allocation *released;
static int entries; // calls of device_enter that have not been left

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static void set_access(const Allocation *allocation, bool is_allowed) {
    int access = is_allowed ? PROT_READ | PROT_WRITE : PROT_NONE;
    REQUIRE(mprotect(allocation->pages, allocation->page_bytes, access) == 0, "mprotect failed");
}

static void set_private_access(bool is_allowed) {
    for (const Allocation *allocation = live; allocation; allocation = allocation->next) {
        if (allocation->memory.is_private) {
            set_access(allocation, is_allowed);
        }
    }
}

void device_enter(void) {
    if (entries++ == 0) {
        set_private_access(true);
    }
}

void device_leave(void) {
    if (--entries == 0) {
        set_private_access(false);
    }
}

static char *reserve(char *place, size_t bytes) {
    return mmap(place, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1,
                0);
}

void *device_allocate(size_t bytes, size_t alignment, bool is_private) {
    catch_signals();
    size_t page_bytes = round_up(bytes, (size_t)getpagesize());
    size_t reserved_bytes = page_bytes + 2 * GUARD_BYTES;
    char *reserved = bytes < SIZE_MAX / 2 ? reserve(NULL, reserved_bytes) : MAP_FAILED;
    if (reserved == MAP_FAILED) {
        return NULL;
    }
    char *pages = reserved + GUARD_BYTES;
    if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(reserved, reserved_bytes);
        return NULL;
    }
    memset(pages, POISON, page_bytes);
    Allocation *allocation = simulation_allocate(sizeof *allocation);
    *allocation = (Allocation){
        .memory = {pages + page_bytes - round_up(bytes, alignment), bytes, is_private},
        .pages = pages,
        .page_bytes = page_bytes,
        .next = live,
    };
    live = allocation;
    set_access(allocation, !is_private || entries > 0);
    simulation_count("allocations of memory", 1);
    return allocation->memory.start;
}

static bool is_poison(const char *start, const char *end) {
    while (start < end && (unsigned char)*start == POISON) {
        start++;
    }
    return start == end;
}

// The guards miss what shares a page with the allocation.
static void check_margins(const Allocation *allocation) {
    const DeviceMemory *memory = &allocation->memory;
    set_access(allocation, true);
    REQUIRE(
        is_poison(allocation->pages, memory->start) &&
            is_poison(memory->start + memory->bytes, allocation->pages + allocation->page_bytes),
        "something wrote out of the bounds of an allocation of %zu bytes", memory->bytes);
}

void device_release(void *start) {
    Allocation **link = &live;
    while (*link && (*link)->memory.start != start) {
        link = &(*link)->next;
    }
    Allocation *allocation = *link;
    REQUIRE(allocation, "a release of %p, which is not a live allocation", start);
    check_margins(allocation);
    reserve(allocation->pages, allocation->page_bytes);
    *link = allocation->next;
    allocation->next = released;
    released = allocation;
    simulation_count("allocations of memory", -1);
}

static const Allocation *find_near(const Allocation *allocation, const void *address) {
    while (allocation && (uintptr_t)address - (uintptr_t)(allocation->pages - GUARD_BYTES) >=
                             allocation->page_bytes + 2 * GUARD_BYTES) {
        allocation = allocation->next;
    }
    return allocation;
}

const DeviceMemory *device_memory_at(const void *address) {
    const Allocation *allocation = find_near(live, address);
    bool is_inside = allocation && (uintptr_t)address - (uintptr_t)allocation->memory.start <=
                                       allocation->memory.bytes;
    return is_inside ? &allocation->memory : NULL;
}

const char *describe_memory_fault(const void *address) {
    if (find_near(released, address)) {
        return "a use of memory after its release";
    }
    const Allocation *allocation = find_near(live, address);
    if (!allocation) {
        return NULL;
    }
    return (uintptr_t)address - (uintptr_t)allocation->pages < allocation->page_bytes
               ? "the host touched private device memory"
               : "an access out of the bounds of an allocation";
}
