/* ATen's accessors, which index a tensor by its strides, and its rounding of sizes. */
#pragma once

#include <reprise/torch/namespaces.h>

// clang-format off
namespace at
{

template <class T> struct DefaultPtrTraits { using PtrType = T *; };
template <class T> struct RestrictPtrTraits { using PtrType = T *; };

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct TensorAccessor;

#define RP_TORCH_ACCESSOR_PARTS \
    RP_INLINE T *data() const { return data_; } \
    RP_INLINE Index size(Index dimension) const { return sizes_[dimension]; } \
    RP_INLINE Index stride(Index dimension) const { return strides_[dimension]; }

template <class T, size_t N, template <class> class Traits, class Index> struct TensorAccessor {
    T *data_;
    const Index *sizes_, *strides_;
    RP_TORCH_ACCESSOR_PARTS
    RP_INLINE TensorAccessor<T, N - 1, Traits, Index> operator[](Index i) const
    { return {data_ + strides_[0] * i, sizes_ + 1, strides_ + 1}; }
};

template <class T, template <class> class Traits, class Index> struct TensorAccessor<T, 1, Traits, Index> {
    T *data_;
    const Index *sizes_, *strides_;
    RP_TORCH_ACCESSOR_PARTS
    RP_INLINE T &operator[](Index i) const { return data_[strides_[0] * i]; }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct GenericPackedTensorAccessor {
    T *data_;
    Index sizes_[N], strides_[N];
    RP_TORCH_ACCESSOR_PARTS
    RP_INLINE auto operator[](Index i) const -> decltype(TensorAccessor<T, N, Traits, Index>{}[i])
    { return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i]; }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, long>;

template <class T, reprise::only_if<RP_STD::is_integral<T>::value> = 0>
constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T, reprise::only_if<RP_STD::is_integral<T>::value> = 0>
constexpr T round_up(T a, T b) { return (a + b - 1) / b * b; }

} // namespace at
// clang-format on
