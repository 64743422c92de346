/* Addresses within shared memory, which fit 32 bits. */
#pragma once

#include <reprise/hiprtc/numbers.h>

namespace reprise
{

using shared_char = __attribute__((address_space(3))) char;

RP_INLINE bool is_shared(const void *pointer)
{
    return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)pointer);
}

RP_INLINE size_t shared_offset(const void *pointer)
{
    return (size_t)(shared_char *)pointer;
}

RP_INLINE char *shared_pointer(size_t offset)
{
    return (char *)(shared_char *)unsigned(offset);
}

} // namespace reprise
