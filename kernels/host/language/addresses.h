/* Addresses within shared memory, which fit 32 bits. */
#pragma once

#include <reprise/host/language.h>

namespace reprise
{

/* The compiler must not take all of shared memory for part of the dynamic pool. */
RP_INLINE uintptr_t untraced(const void *pointer)
{
    __asm__("" : "+r"(pointer));
    return uintptr_t(pointer);
}

/* As on recent GPUs, the first KiB is not in use. */
RP_INLINE uintptr_t shared_origin()
{
    return untraced(dynamic_pool) - 1024;
}

RP_INLINE bool is_shared(const void *pointer)
{
    return uintptr_t(pointer) - untraced(dynamic_pool) < untraced(&core) - untraced(dynamic_pool);
}

RP_INLINE size_t shared_offset(const void *pointer)
{
    return untraced(pointer) - shared_origin();
}

RP_INLINE char *shared_pointer(size_t offset)
{
    return reinterpret_cast<char *>(untraced(reinterpret_cast<char *>(shared_origin() + offset)));
}

} // namespace reprise
