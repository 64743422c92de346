/* Vector types: CUDA's sizes and alignments, and HIP's operators. Plain structs, unless
 * src/target/source/vectors.c asks for HIP's constructors. */
#pragma once

#include <reprise/host/language/common.h>

namespace reprise
{

/* For a vector type, its `element` and `count`. */
template <class Vector> struct vector_shape {
};

template <class Element, int Count> struct shaped {
    using element = Element;
    static constexpr int count = Count;
};

template <class Element, int Count> struct vector_of;

} // namespace reprise

#define RP_VECTOR_SHAPE(Vector, Element, count)                                                    \
    template <> struct reprise::vector_shape<Vector> : reprise::shaped<Element, count> {           \
    };                                                                                             \
    template <> struct reprise::vector_of<Element, count> {                                        \
        using type = Vector;                                                                       \
    };

// clang-format off
#if RP_HIP_CONSTRUCTORS /* AMD's, where one value fills every element */
#define RP_CONSTRUCTORS(Vector, Element, count, ...) \
    Vector() = default; \
    template <class A, reprise::only_if<std::is_convertible<A, Element>::value> = 0> \
    RP_INLINE constexpr explicit Vector(A a) : Vector(__VA_ARGS__) {} \
    template <class A, class B, class C = int, class D = int> \
    RP_INLINE constexpr Vector(A a, B b RP_MORE_PARAMETERS_##count) : x(static_cast<Element>(a)), y(static_cast<Element>(b)) RP_MORE_ELEMENTS_##count(Element) {}
#define RP_MORE_PARAMETERS_2
#define RP_MORE_PARAMETERS_3 , C c
#define RP_MORE_PARAMETERS_4 , C c, D d
#define RP_MORE_ELEMENTS_2(Element)
#define RP_MORE_ELEMENTS_3(Element) , z(static_cast<Element>(c))
#define RP_MORE_ELEMENTS_4(Element) , z(static_cast<Element>(c)), w(static_cast<Element>(d))
#else
#define RP_CONSTRUCTORS(...)
#endif
#define RP_VECTOR_3(name, Element) \
    struct name##3 { Element x, y, z; RP_CONSTRUCTORS(name##3, Element, 3, a, a, a) };
#define RP_VECTORS_BESIDE_3(name, Element) \
    struct name##1 { Element x; }; \
    struct alignas(2 * sizeof(Element)) name##2 \
    { Element x, y; RP_CONSTRUCTORS(name##2, Element, 2, a, a) }; \
    struct alignas(sizeof(Element) < 4 ? 4 * sizeof(Element) : 16) name##4 \
    { Element x, y, z, w; RP_CONSTRUCTORS(name##4, Element, 4, a, a, a, a) }; \
    RP_VECTOR_SHAPE(name##1, Element, 1) RP_VECTOR_SHAPE(name##2, Element, 2) \
    RP_VECTOR_SHAPE(name##3, Element, 3) RP_VECTOR_SHAPE(name##4, Element, 4) \
    constexpr name##1 make_##name##1(Element x) { return {x}; } \
    constexpr name##2 make_##name##2(Element x, Element y) { return {x, y}; } \
    constexpr name##3 make_##name##3(Element x, Element y, Element z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(Element x, Element y, Element z, Element w) { return {x, y, z, w}; }
#define RP_VECTORS(name, Element) \
    RP_VECTOR_3(name, Element) RP_VECTORS_BESIDE_3(name, Element)
/* CUDA 13's names for the vectors of 32 bytes. */
#define RP_WIDE_VECTORS(name, Element) \
    RP_VECTORS(name, Element) \
    using name##4_16a = name##4; \
    struct alignas(32) name##4_32a { Element x, y, z, w; }; \
    constexpr name##4_16a make_##name##4_16a(Element x, Element y, Element z, Element w) \
    { return {x, y, z, w}; } \
    constexpr name##4_32a make_##name##4_32a(Element x, Element y, Element z, Element w) \
    { return {x, y, z, w}; }
// clang-format on

RP_VECTORS(char, signed char)
RP_VECTORS(uchar, unsigned char)
RP_VECTORS(short, short)
RP_VECTORS(ushort, unsigned short)
RP_VECTORS(int, int)
RP_VECTORS_BESIDE_3(uint, unsigned) /* the runtime has uint3 */
RP_VECTORS(float, float)
RP_WIDE_VECTORS(long, long)
RP_WIDE_VECTORS(ulong, unsigned long)
RP_WIDE_VECTORS(longlong, long long)
RP_WIDE_VECTORS(ulonglong, unsigned long long)
RP_WIDE_VECTORS(double, double)

namespace reprise
{

template <class Vector> using element_of = typename vector_shape<Vector>::element;

/* The operators take these, and so rank below any that a program defines for itself. */
template <class Vector> struct scalar_operand {
    element_of<Vector> items[vector_shape<Vector>::count];

    scalar_operand() = default;
    template <class Scalar, only_if<std::is_convertible<Scalar, element_of<Vector>>::value> = 0>
    RP_INLINE scalar_operand(Scalar scalar)
    {
        for (auto &item : items)
            item = element_of<Vector>(scalar);
    }
};

template <class Vector> struct operand : scalar_operand<Vector> {
    using scalar_operand<Vector>::scalar_operand;
    RP_INLINE operand(const Vector &vector)
    {
        __builtin_memcpy(this->items, &vector, sizeof vector);
    }
};

template <class Vector, class Operation>
RP_INLINE Vector each_pair(const scalar_operand<Vector> &a, const scalar_operand<Vector> &b,
                           Operation operation)
{
    scalar_operand<Vector> result;
    for (int i = 0; i < vector_shape<Vector>::count; i++)
        result.items[i] = element_of<Vector>(operation(a.items[i], b.items[i]));
    return same_bits<Vector>(result.items);
}

template <class Vector> RP_INLINE bool all_equal(operand<Vector> a, operand<Vector> b)
{
    bool equal = true;
    for (int i = 0; i < vector_shape<Vector>::count; i++)
        equal &= a.items[i] == b.items[i];
    return equal;
}

} // namespace reprise

#define RP_FOR_VECTORS                                                                             \
    template <class Vector, class Element = reprise::element_of<Vector>> RP_INLINE

#define RP_VECTOR_OPERATOR(op, assign)                                                             \
    RP_FOR_VECTORS Vector operator op(const Vector &a,                                             \
                                      reprise::exactly<reprise::operand<Vector>> b)                \
    {                                                                                              \
        return reprise::each_pair<Vector>(reprise::operand<Vector>(a), b,                          \
                                          [](Element x, Element y) { return x op y; });            \
    }                                                                                              \
    RP_FOR_VECTORS Vector operator op(reprise::exactly<reprise::scalar_operand<Vector>> a,         \
                                      const Vector &b)                                             \
    {                                                                                              \
        return reprise::each_pair<Vector>(a, reprise::operand<Vector>(b),                          \
                                          [](Element x, Element y) { return x op y; });            \
    }                                                                                              \
    RP_FOR_VECTORS Vector &operator assign(Vector &a,                                              \
                                           reprise::exactly<reprise::operand<Vector>> b)           \
    {                                                                                              \
        return a = operator op<Vector, Element>(a, b);                                             \
    }

RP_VECTOR_OPERATOR(+, +=)
RP_VECTOR_OPERATOR(-, -=)
RP_VECTOR_OPERATOR(*, *=)
RP_VECTOR_OPERATOR(/, /=)
RP_VECTOR_OPERATOR(%, %=)
RP_VECTOR_OPERATOR(&, &=)
RP_VECTOR_OPERATOR(|, |=)
RP_VECTOR_OPERATOR(^, ^=)
RP_VECTOR_OPERATOR(<<, <<=)
RP_VECTOR_OPERATOR(>>, >>=)

// clang-format off
RP_FOR_VECTORS Vector operator-(const Vector &a) { return operator*<Vector, Element>(a, -1); }
RP_FOR_VECTORS Vector operator~(const Vector &a) { return operator^<Vector, Element>(a, -1); }
RP_FOR_VECTORS Vector &operator++(Vector &a) { return operator+=<Vector, Element>(a, 1); }
RP_FOR_VECTORS Vector &operator--(Vector &a) { return operator-=<Vector, Element>(a, 1); }
RP_FOR_VECTORS Vector operator++(Vector &a, int) { Vector old = a; return ++a, old; }
RP_FOR_VECTORS Vector operator--(Vector &a, int) { Vector old = a; return --a, old; }
// clang-format on

RP_FOR_VECTORS bool operator==(const Vector &a, reprise::exactly<reprise::operand<Vector>> b)
{
    return reprise::all_equal<Vector>(a, b);
}

RP_FOR_VECTORS bool operator!=(const Vector &a, reprise::exactly<reprise::operand<Vector>> b)
{
    return !reprise::all_equal<Vector>(a, b);
}

template <class Element, unsigned Count>
using HIP_vector_type = typename reprise::vector_of<
    typename std::conditional<std::is_same<Element, char>::value, signed char, Element>::type,
    Count>::type;
