/* The intrinsics of src/target/source/llvm_intrinsics.c. They take a resource as four words. */
#pragma once

#include <reprise/host/language/amd_instructions.h>
#include <reprise/host/language/amd_lds.h>

// clang-format off
namespace reprise { namespace amd
{

template <class Words> RP_INLINE __amdgpu_buffer_rsrc_t resource_of(Words given)
{
    const auto raw = same_bits<__amdgpu_buffer_rsrc_t>(given);
    return __builtin_amdgcn_make_buffer_rsrc(raw.base, uintptr_t(raw.base) >> 48, raw.size, raw.flags);
}

#define RP_AMD_ACCESS(bits) \
    template <class T, class Words, only_if<8 * sizeof(T) == bits> = 0> \
    RP_INLINE T buffer_load(Words buffer, unsigned own, unsigned shared, int cache) \
    { return same_bits<T>(__builtin_amdgcn_raw_buffer_load_b##bits(resource_of(buffer), own, shared, cache)); } \
    template <class Void, class T, class Words, only_if<8 * sizeof(T) == bits> = 0> \
    RP_INLINE void buffer_store(T value, Words buffer, unsigned own, unsigned shared, int cache) \
    { \
        using Bits = decltype(__builtin_amdgcn_raw_buffer_load_b##bits({}, 0, 0, 0)); \
        __builtin_amdgcn_raw_buffer_store_b##bits(same_bits<Bits>(value), resource_of(buffer), own, shared, cache); \
    }
RP_AMD_ACCESS(8) RP_AMD_ACCESS(16) RP_AMD_ACCESS(32) RP_AMD_ACCESS(64) RP_AMD_ACCESS(128)

template <class Void, class Words>
RP_INLINE void buffer_load_lds(Words buffer, void *to, unsigned size, unsigned own, unsigned shared, unsigned offset, int cache, RP_SITE)
{ __builtin_amdgcn_raw_ptr_buffer_load_lds(resource_of(buffer), to, size, own, shared, offset, cache, site); }

RP_INLINE unsigned add_bfloats(unsigned a, unsigned b)
{ return packed<7>(double(part_of<7>(a, 0)) + part_of<7>(b, 0), double(part_of<7>(a, 1)) + part_of<7>(b, 1)); }

#define RP_AMD_ATOMIC(name, add) \
    template <class Old, class T, class Words> RP_INLINE Old name(T value, Words buffer, unsigned own, unsigned shared, int) \
    { \
        unsigned *to = static_cast<unsigned *>(buffer_place(resource_of(buffer), own, shared, 4)); \
        return Old(same_bits<T>(to ? update(to, [value](unsigned old) { return add(old, input(value)); }) : 0u)); \
    }
RP_AMD_ATOMIC(buffer_add_float, v_add_f32) RP_AMD_ATOMIC(buffer_add_halves, v_pk_add_f16) RP_AMD_ATOMIC(buffer_add_bfloats, add_bfloats)

}} // namespace reprise::amd
// clang-format on
