/* AMD's loads straight into shared memory, which it calls LDS. */
#pragma once

#include <reprise/host/language/addresses.h>
#include <reprise/host/language/amd.h>
#include <reprise/host/language/amd_buffers.h>

/* The lanes' data lie side by side from the first lane's `to`, which AMD's code may have cut down
 * to 32 bits. The instruction's offset moves both addresses. */
RP_INLINE void __builtin_amdgcn_raw_ptr_buffer_load_lds(__amdgpu_buffer_rsrc_t buffer, void *to,
                                                        unsigned size, unsigned own,
                                                        unsigned shared, unsigned offset, int,
                                                        RP_SITE)
{
    using namespace reprise;
    const unsigned address = __builtin_amdgcn_readfirstlane(uintptr_t(to), site) + offset;
    char *start = shared_pointer(unsigned(address - shared_origin()));
    if (!is_shared(start))
        decline("the kernel uses an address in LDS that is from no pointer to shared memory, "
                "which the host cannot run");
    if (size != 4 && size != 16)
        decline("the kernel loads %u bytes a lane into LDS, which the host cannot run", size);
    const void *from = buffer_place(buffer, u64(own) + offset, shared, size);
    unsigned *words = reinterpret_cast<unsigned *>(start + lane_id() * size);
    for (unsigned i = 0; i < size / 4; i++)
        words[i] = from ? static_cast<const unsigned *>(from)[i] : 0;
}
