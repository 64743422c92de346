/* The common built-in functions of AMD's compiler. */
#pragma once

#include <reprise/host/language.h>

namespace reprise
{

/* A value that ref reports if an output depends on it, as that of an absent lane. */
RP_INLINE u64 undefined_offer(unsigned lane)
{
    return offer_of({0, nullptr}, lane);
}

/* The lane that a "data-parallel primitive" reads, or one of these. */
enum { dpp_outside = -1, dpp_undefined = -2 };

inline int dpp_source(int lane, int control)
{
    const int row = lane & ~15, place = lane & 15, count = control & 15;
    if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
    switch (count ? control & ~15 : 0) {
    case 0x100: return place + count < 16 ? lane + count : dpp_outside;
    case 0x110: return place >= count ? lane - count : dpp_outside;
    case 0x120: return row | ((place - count) & 15);
    }
    if (control >> 4 == 0x15) return row | count;
    if (control >> 4 == 0x16) return lane ^ count;
    if (control == 0x140) return lane ^ 15;
    if (control == 0x141) return lane ^ 7;
    switch (RP_WAVE == 64 ? control : 0) {
    case 0x130: return lane < 63 ? lane + 1 : dpp_outside;
    case 0x134: return (lane + 1) & 63;
    case 0x138: return lane > 0 ? lane - 1 : dpp_outside;
    case 0x13c: return (lane - 1) & 63;
    case 0x142: return lane >= 16 ? row - 1 : dpp_undefined;
    case 0x143: return lane >= 32 ? 31 : dpp_undefined;
    }
    decline("the kernel uses the DPP control %#x, which the host cannot run in a wave of %d lanes",
            control, RP_WAVE);
}

/* `use` gets the value that has been moved. A lane that the masks leave out keeps `*old`, as does
 * one with no source unless `zero`. */
template <class T, class Use>
RP_INLINE T dpp(const T *old, T value, int control, int rows, int banks, bool zero, unsigned site,
                Use use)
{
    const wave_values wave = converged{site}.exchange(bits_of(value));
    const int lane = lane_id(), source = dpp_source(lane, control);
    const bool enabled = (rows >> lane / 16 & 1) && (banks >> lane / 4 % 4 & 1);
    const bool found = source >= 0 && (wave.present >> source & 1);
    if (enabled && found) return use(same_bits<T>(word_of<T>(wave.values[source])));
    if (enabled && source == dpp_undefined) old = nullptr;
    if (enabled && source != dpp_undefined && zero) return use(same_bits<T>(word_of<T>(0)));
    return old ? *old : same_bits<T>(word_of<T>(undefined_offer(lane)));
}

RP_INLINE unsigned permuted_byte(u64 bytes, unsigned selector)
{
    if (selector < 8) return bytes >> 8 * selector & 0xff;
    if (selector < 12) return (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
    return selector == 12 ? 0 : 0xff;
}

} // namespace reprise

// clang-format off
/* Hints to the scheduler, and waits for accesses that on the host have already ended. */
#define RP_AMD_HINT(name) template <class... T> RP_INLINE void __builtin_amdgcn_##name(T...) {}
RP_AMD_HINT(sched_barrier) RP_AMD_HINT(sched_group_barrier) RP_AMD_HINT(iglp_opt) RP_AMD_HINT(s_setprio)
RP_AMD_HINT(s_waitcnt)

RP_INLINE void __builtin_amdgcn_s_sleep(int) { reprise::yield(); }
RP_INLINE void __builtin_amdgcn_s_barrier(RP_SITE) { __syncthreads(site); }
RP_INLINE void __builtin_amdgcn_wave_barrier(RP_SITE) { __syncwarp(__activemask(site)); }
/* Of the scopes, "wavefront" and "workgroup" lie within a block. */
RP_INLINE void __builtin_amdgcn_fence(int, const char *scope)
{ reprise::fence(*scope == 'w' ? reprise::block_scope : reprise::device_scope); }

#define RP_AMD_INDEX(axis) \
    RP_INLINE unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; } \
    RP_INLINE unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; } \
    RP_INLINE unsigned __builtin_amdgcn_grid_size_##axis() { return gridDim.axis * blockDim.axis; } \
    RP_INLINE unsigned short __builtin_amdgcn_workgroup_size_##axis() { return blockDim.axis; }
RP_AMD_INDEX(x) RP_AMD_INDEX(y) RP_AMD_INDEX(z)
constexpr unsigned __builtin_amdgcn_wavefrontsize() { return RP_WAVE; }
RP_INLINE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) { return sum + __popc(mask & unsigned(__lanemask_lt())); }
RP_INLINE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) { return sum + __popc(mask & unsigned(__lanemask_lt() >> 32)); }

RP_INLINE uint64_t __builtin_amdgcn_read_exec(RP_SITE) { return __activemask(site); }
RP_INLINE uint64_t __builtin_amdgcn_ballot_w64(bool vote, RP_SITE) { return __ballot(vote, site); }
RP_INLINE unsigned __builtin_amdgcn_ballot_w32(bool vote, RP_SITE) { return unsigned(__ballot(vote, site)); }
RP_INLINE int __builtin_amdgcn_readfirstlane(int value, RP_SITE)
{
    const reprise::wave_values wave = reprise::converged{site}.exchange(unsigned(value));
    return int(wave.values[__builtin_ctzll(wave.present)]);
}
RP_INLINE int __builtin_amdgcn_readlane(int value, int lane, RP_SITE)
{ return reprise::from_lane(reprise::converged{site}, value, lane & (RP_WAVE - 1)); }
RP_INLINE int __builtin_amdgcn_ds_bpermute(int address, int value, RP_SITE)
{ return __builtin_amdgcn_readlane(value, address >> 2, site); }
template <class Value, class T = reprise::shuffled<Value>>
RP_INLINE T __builtin_amdgcn_mov_dpp(Value value, int control, int rows, int banks, bool zero, RP_SITE)
{ return reprise::dpp<T>(nullptr, value, control, rows, banks, zero, site, [](T moved) { return moved; }); }
template <class Value, class T = reprise::shuffled<Value>>
RP_INLINE T __builtin_amdgcn_update_dpp(reprise::exactly<T> old, Value value, int control, int rows, int banks, bool zero, RP_SITE)
{ return reprise::dpp<T>(&old, value, control, rows, banks, zero, site, [](T moved) { return moved; }); }

RP_INLINE float __builtin_amdgcn_exp2f(float x) { return exp2f(x); }
RP_INLINE float __builtin_amdgcn_logf(float x) { return log2f(x); }
RP_INLINE float __builtin_amdgcn_rcpf(float x) { return 1 / x; }
RP_INLINE float __builtin_amdgcn_rsqf(float x) { return rsqrtf(x); }
RP_INLINE float __builtin_amdgcn_sqrtf(float x) { return sqrtf(x); }
#define RP_AMD_MATH(name) RP_OVERRIDABLE float __ocml_##name##_f32(float x) { return name##f(x); }
RP_AMD_MATH(exp) RP_AMD_MATH(exp2) RP_AMD_MATH(log) RP_AMD_MATH(log2) RP_AMD_MATH(sqrt) RP_AMD_MATH(rsqrt) RP_AMD_MATH(tanh)
RP_OVERRIDABLE float __ocml_fma_f32(float a, float b, float c) { return fmaf(a, b, c); }
/* With a NaN, it is the least of the others. */
RP_INLINE float __builtin_amdgcn_fmed3f(float a, float b, float c)
{ return a != a || b != b || c != c ? fminf(fminf(a, b), c) : fmaxf(fminf(a, b), fminf(fmaxf(a, b), c)); }

RP_INLINE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) { return __funnelshift_r(low, high, shift); }
RP_INLINE unsigned __builtin_amdgcn_ubfe(unsigned bits, unsigned offset, unsigned width)
{ return bits >> (offset & 31) & ((1u << (width & 31)) - 1); }
RP_INLINE unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors)
{
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += 8)
        result |= reprise::permuted_byte(reprise::u64(high) << 32 | low, selectors >> shift & 0xff) << shift;
    return result;
}
RP_INLINE int __builtin_amdgcn_sdot4(int a, int b, int sum, bool clamp)
{
    const long exact = long(__dp4a(a, b, 0)) + sum;
    return int(clamp ? reprise::minimum<long>(reprise::maximum<long>(exact, INT_MIN), INT_MAX) : exact);
}
// clang-format on
