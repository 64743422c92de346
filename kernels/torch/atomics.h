/* ATen's atomic operations. */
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

#ifdef RP_DEVICE
/* A number of less than a word is replaced within its word. */
template <class T, class Change> RP_INLINE T torch_update(T *to, Change change)
{
    using Word = typename RP_STD::conditional<sizeof(T) == 8, u64, unsigned>::type;
    const unsigned place = u64(to) % sizeof(Word);
    Word *word = reinterpret_cast<Word *>(reinterpret_cast<char *>(to) - place);
    for (Word seen = *word;;) {
        Word wanted = seen;
        T old;
        memcpy(&old, reinterpret_cast<char *>(&wanted) + place, sizeof old);
        const T changed = change(old);
        memcpy(reinterpret_cast<char *>(&wanted) + place, &changed, sizeof changed);
        const Word found = atomicCAS(word, seen, wanted);
        if (found == seen) return old;
        seen = found;
    }
}
#else
template <class T, class Change> RP_INLINE T torch_update(T *to, Change change) { return update(to, change); }
#endif

} // namespace reprise

/* The last parameter makes these give way to a program's own. */
template <class T, class... None> RP_INLINE auto gpuAtomicAdd(T *to, reprise::exactly<T> value, None...)
    -> decltype(reprise::torch_sum(to, value)) { return reprise::torch_sum(to, value); }
template <class T, class... None> RP_INLINE void gpuAtomicAddNoReturn(T *to, reprise::exactly<T> value, None...)
{ reprise::torch_sum(to, value); }
/* A NaN wins. Of two zeros, PyTorch keeps the old one in its own floats and takes the new one in the others. */
#define RP_TORCH_ATOMIC(name, result) \
    template <class T, class... None> RP_INLINE T name(T *to, reprise::exactly<T> value, None...) \
    { \
        return reprise::torch_update(to, [value](T old) { \
            const T a = RP_STD::is_class<T>::value ? old : value, b = RP_STD::is_class<T>::value ? value : old; \
            return T(result); \
        }); \
    }
RP_TORCH_ATOMIC(gpuAtomicMax, b != b || a < b ? b : a)
RP_TORCH_ATOMIC(gpuAtomicMin, b != b || b < a ? b : a)
RP_TORCH_ATOMIC(gpuAtomicMul, a * b)

namespace at { namespace native {
template <class T, class Index> RP_INLINE void fastAtomicAdd(T *tensor, Index index, Index, T value, bool)
{ reprise::torch_sum(tensor + index, value); }
} }
// clang-format on
