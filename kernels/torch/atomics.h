/* ATen's atomic sums. */
#pragma once

#include <reprise/torch/complex.h>
#include <reprise/torch/floats.h>

// clang-format off
RP_OVERRIDABLE c10::Half atomicAdd(c10::Half *to, c10::Half value)
{ return atomicAdd(reinterpret_cast<__half *>(to), __ushort_as_half(value.x)); }
RP_OVERRIDABLE c10::BFloat16 atomicAdd(c10::BFloat16 *to, c10::BFloat16 value)
{ return atomicAdd(reinterpret_cast<__nv_bfloat16 *>(to), __ushort_as_bfloat16(value.x)); }

namespace reprise
{

template <class T> RP_INLINE T torch_sum(T *to, T value) { return atomicAdd(to, value); }
RP_INLINE long torch_sum(long *to, long value) { return atomicAdd(reinterpret_cast<u64 *>(to), u64(value)); }
template <class T> RP_INLINE void torch_sum(c10::complex<T> *to, c10::complex<T> value)
{ atomicAdd(&to->real_, value.real_), atomicAdd(&to->imag_, value.imag_); }

} // namespace reprise

/* The last parameter makes these give way to a program's own. */
template <class T, class... None> RP_INLINE auto gpuAtomicAdd(T *to, reprise::exactly<T> value, None...)
    -> decltype(reprise::torch_sum(to, value)) { return reprise::torch_sum(to, value); }
template <class T, class... None> RP_INLINE void gpuAtomicAddNoReturn(T *to, reprise::exactly<T> value, None...)
{ reprise::torch_sum(to, value); }

namespace at { namespace native {
template <class T, class Index> RP_INLINE void fastAtomicAdd(T *tensor, Index index, Index, T value, bool)
{ reprise::torch_sum(tensor + index, value); }
} }
// clang-format on
