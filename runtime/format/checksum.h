// The checksum of a module's bytes. It detects damage, not tampering.
#pragma once

#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t dcgx_checksum(const void *bytes, size_t size) {
    return XXH64(bytes, size, 0);
}
