/* AMD's raw buffer loads and stores. Beyond a resource's size, a load gives 0 and a store is
 * dropped, which kernels rely on in place of a test. */
#pragma once

#include <reprise/clang/vectors.h>

struct alignas(16) __amdgpu_buffer_rsrc_t {
    char *base;
    unsigned size, flags;
};

RP_INLINE __amdgpu_buffer_rsrc_t __builtin_amdgcn_make_buffer_rsrc(const void *base, short stride,
                                                                   unsigned size, unsigned flags)
{
    const unsigned adds_lane_index = 1 << 23;
    if (stride || flags & adds_lane_index)
        reprise::decline(
            "the kernel uses a buffer resource with a stride, or with the flags %#x of "
            "no GPU, which the host cannot run",
            flags);
    return {static_cast<char *>(const_cast<void *>(base)), size, flags};
}

namespace reprise
{

/* Null beyond the buffer. GPUs differ on an access that is partly within it, and on whether the
 * offset that a wave shares counts towards the size. */
RP_INLINE void *buffer_place(__amdgpu_buffer_rsrc_t buffer, u64 own, unsigned shared, size_t size)
{
    if (own >= buffer.size) return nullptr;
    if (own + shared + size > buffer.size)
        decline("the kernel accesses a buffer resource across its end, where GPUs differ");
    return buffer.base + own + shared;
}

} // namespace reprise

/* These need be aligned only to a word. */
// clang-format off
#define RP_AMD_BUFFER(bits, Value, Word) \
    RP_INLINE Value __builtin_amdgcn_raw_buffer_load_b##bits(__amdgpu_buffer_rsrc_t buffer, unsigned own, unsigned shared, int) \
    { \
        Value value{}; \
        const Word *from = static_cast<Word *>(reprise::buffer_place(buffer, own, shared, bits / 8)); \
        for (size_t i = 0; from && i < bits / 8 / sizeof(Word); i++) reinterpret_cast<Word *>(&value)[i] = from[i]; \
        return value; \
    } \
    RP_INLINE void __builtin_amdgcn_raw_buffer_store_b##bits(Value value, __amdgpu_buffer_rsrc_t buffer, unsigned own, unsigned shared, int) \
    { \
        Word *to = static_cast<Word *>(reprise::buffer_place(buffer, own, shared, bits / 8)); \
        for (size_t i = 0; to && i < bits / 8 / sizeof(Word); i++) to[i] = reinterpret_cast<Word *>(&value)[i]; \
    }
template <int N> using rp_words = reprise::ext_vector<unsigned, N>;
RP_AMD_BUFFER(8, unsigned char, unsigned char) RP_AMD_BUFFER(16, unsigned short, unsigned short)
RP_AMD_BUFFER(32, unsigned, unsigned) RP_AMD_BUFFER(64, rp_words<2>, unsigned)
RP_AMD_BUFFER(96, rp_words<3>, unsigned) RP_AMD_BUFFER(128, rp_words<4>, unsigned)
    // clang-format on
