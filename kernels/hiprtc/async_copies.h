/* Asynchronous copies, which are made at once. */
#pragma once

#include <reprise/hiprtc/addresses.h>

namespace reprise
{
namespace copies
{

RP_INLINE void start(void *to, const void *from, size_t size, size_t copied, const void * = nullptr)
{
    if (__builtin_constant_p(size) && copied == size)
        __builtin_memcpy(to, from, size);
    else
        for (size_t i = 0; i < size; i++)
            ((char *)to)[i] = i < copied ? ((const char *)from)[i] : 0;
}

// clang-format off
RP_INLINE void commit() {}
RP_INLINE void await(u64) {}
RP_INLINE void require_aligned(const void *, const void *, size_t, size_t) {}
RP_INLINE void require_valid(const void *, const void *, size_t, size_t) {}
// clang-format on

} // namespace copies
} // namespace reprise
