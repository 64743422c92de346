/* CUTLASS's arrays, which kernels that use nothing else of it load and store with. */
#pragma once

// clang-format off
namespace cutlass
{

/* Narrow elements are packed into the largest word, up to 4 bytes, that the whole is made of. */
template <class T, int N> struct alignas(alignof(T)) alignas(sizeof(T) >= 4 || sizeof(T) * N % 2 ? 1 : sizeof(T) * N % 4 ? 2 : 4) Array {
    using Element = T;
    using value_type = T;
    static constexpr size_t kElements = N;
    T storage[N];

    constexpr size_t size() const { return N; }
    RP_INLINE void fill(const T &value) { for (T &element : storage) element = value; }
    RP_INLINE void clear() { fill(T(0)); }
#define RP_CUTLASS_ACCESS(qualifier) \
    RP_INLINE qualifier T &operator[](size_t index) qualifier { return storage[index]; } \
    RP_INLINE qualifier T &at(size_t index) qualifier { return storage[index]; } \
    RP_INLINE qualifier T *data() qualifier { return storage; } \
    RP_INLINE qualifier T *begin() qualifier { return storage; } \
    RP_INLINE qualifier T *end() qualifier { return storage + N; }
    RP_CUTLASS_ACCESS() RP_CUTLASS_ACCESS(const)
};

template <class T, int N, int Alignment = sizeof(T) * N> struct alignas(Alignment) AlignedArray : Array<T, N> {};

} // namespace cutlass
// clang-format on
