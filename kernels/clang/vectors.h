/* Clang's ext_vector_type, for the host and NVRTC. What is not here, such as comparisons and `.xy`,
 * does not compile, and the kernel is then declined. */
#pragma once

#ifndef RP_DEVICE
#include <initializer_list>
#endif

// clang-format off
namespace reprise
{

constexpr int vector_room(int count) { return count <= 1 ? 1 : 2 * vector_room((count + 1) / 2); }

/* An anonymous struct cannot hold a class. */
template <class T, int Room, int Named = std::is_class<T>::value ? 0 : Room < 4 ? Room : 4> struct vector_elements {
    T elements[Room];
    vector_elements() = default;
    constexpr explicit vector_elements(int) : elements{} {}
};
#define RP_NAMED_ELEMENTS(count, ...) \
    template <class T, int Room> struct vector_elements<T, Room, count> { \
        union { T elements[Room]; struct { T __VA_ARGS__; }; }; \
        vector_elements() = default; \
        constexpr explicit vector_elements(int) : elements{} {} \
    };
RP_NAMED_ELEMENTS(1, x) RP_NAMED_ELEMENTS(2, x, y) RP_NAMED_ELEMENTS(4, x, y, z, w)

/* The count is an array's bound, from which a template can deduce an integer of any type. */
template <class T, class Count> struct clang_vector;
template <class T, int N> using ext_vector = clang_vector<T, char[N]>;

template <class T, int N> struct alignas(sizeof(T) * vector_room(N)) clang_vector<T, char[N]> : vector_elements<T, vector_room(N)> {
    using zeros = vector_elements<T, vector_room(N)>;

    clang_vector() = default;
    /* Braces leave the other elements zero, and a scalar without them fills all. */
    constexpr clang_vector(::std::initializer_list<T> values) : zeros(0)
    { for (int i = 0; i < N && i < int(values.size()); i++) (*this)[i] = values.begin()[i]; }
    template <class Scalar, only_if<!std::is_class<Scalar>::value || std::is_same<Scalar, T>::value> = 0>
    constexpr clang_vector(Scalar value) : zeros(0) { for (int i = 0; i < N; i++) (*this)[i] = T(value); }
    /* A cast between vectors keeps the bits. */
    template <class U, int M> constexpr explicit clang_vector(const ext_vector<U, M> &other)
        : clang_vector(__builtin_bit_cast(clang_vector, other)) {}

    constexpr T &operator[](long index) { return this->elements[index]; }
    constexpr const T &operator[](long index) const { return this->elements[index]; }

#define RP_CLANG_UNARY(op) \
    friend constexpr clang_vector operator op(clang_vector a) { for (int i = 0; i < N; i++) a[i] = T(op a[i]); return a; }
#define RP_CLANG_BINARY(op) \
    friend constexpr clang_vector operator op(clang_vector a, const clang_vector &b) \
    { for (int i = 0; i < N; i++) a[i] = T(a[i] op b[i]); return a; } \
    constexpr clang_vector &operator op##=(const clang_vector &b) { return *this = *this op b; }
    RP_CLANG_UNARY(+) RP_CLANG_UNARY(-) RP_CLANG_UNARY(~)
    RP_CLANG_BINARY(+) RP_CLANG_BINARY(-) RP_CLANG_BINARY(*) RP_CLANG_BINARY(/) RP_CLANG_BINARY(%)
    RP_CLANG_BINARY(&) RP_CLANG_BINARY(|) RP_CLANG_BINARY(^) RP_CLANG_BINARY(<<) RP_CLANG_BINARY(>>)
};

template <class T, int N, class... Index>
constexpr ext_vector<T, sizeof...(Index)> shuffled_vector(ext_vector<T, N> a, ext_vector<T, N> b, Index... index)
{ return {(int(index) < 0 ? T() : int(index) < N ? a[index] : b[int(index) - N])...}; }

template <class T, class U, int N> constexpr ext_vector<U, N> converted_vector(ext_vector<T, N> from, ext_vector<U, N> to)
{ for (int i = 0; i < N; i++) to[i] = U(from[i]); return to; }

} // namespace reprise
// clang-format on

#define __builtin_shufflevector ::reprise::shuffled_vector
#define __builtin_convertvector(from, ...) ::reprise::converted_vector(from, __VA_ARGS__{})
