/* HIP's operators on vectors. One operand is always converted, so that they rank below any that a
 * program defines for itself. */
#pragma once

namespace reprise
{

template <class Vector> struct shape {
};

// clang-format off
#define RP_SHAPE(Vector, n) \
    template <> struct shape<Vector> { using element = decltype(Vector::x); static constexpr int count = n; };
#define RP_SHAPES(name) RP_SHAPE(name##1, 1) RP_SHAPE(name##2, 2) RP_SHAPE(name##3, 3) RP_SHAPE(name##4, 4)
RP_SHAPES(char) RP_SHAPES(uchar) RP_SHAPES(short) RP_SHAPES(ushort) RP_SHAPES(int) RP_SHAPES(uint)
RP_SHAPES(long) RP_SHAPES(ulong) RP_SHAPES(longlong) RP_SHAPES(ulonglong) RP_SHAPES(float) RP_SHAPES(double)
    // clang-format on

    template <class Vector>
    struct splat {
    using element = typename shape<Vector>::element;
    static constexpr int count = shape<Vector>::count;
    element items[count];

    splat() = default;
    template <class Scalar, class = decltype(*(element *)0 = *(Scalar *)0)>
    RP_DEVICE splat(Scalar scalar)
    {
        for (element &item : items)
            item = element(scalar);
    }

    RP_DEVICE Vector vector() const
    {
        Vector result;
        memcpy(&result, items, sizeof result);
        return result;
    }
};

template <class Vector> struct operand : splat<Vector> {
    using splat<Vector>::splat;
    RP_DEVICE operand(const Vector &vector) { memcpy(this->items, &vector, sizeof vector); }
};

/* Naming them through this keeps them out of deduction. */
template <class Vector, int = shape<Vector>::count> struct operands {
    using scalar = splat<Vector>;
    using any = operand<Vector>;
};

} // namespace reprise

#define RP_FOR_VECTORS template <class V, class Of = reprise::operands<V>> RP_DEVICE
#define RP_ANY typename reprise::operands<V>::any
#define RP_VECTOR_OPERATOR(op)                                                                     \
    RP_FOR_VECTORS V operator op(const V &a, RP_ANY b)                                             \
    {                                                                                              \
        RP_ANY result(a);                                                                          \
        for (int i = 0; i < result.count; i++)                                                     \
            result.items[i] = result.items[i] op b.items[i];                                       \
        return result.vector();                                                                    \
    }                                                                                              \
    RP_FOR_VECTORS V operator op(typename reprise::operands<V>::scalar a, const V &b)              \
    {                                                                                              \
        return operator op<V, Of>(a.vector(), RP_ANY(b));                                          \
    }                                                                                              \
    RP_FOR_VECTORS V &operator op##=(V &a, RP_ANY b)                                               \
    {                                                                                              \
        return a = operator op<V, Of>(a, b);                                                       \
    }

// clang-format off
RP_VECTOR_OPERATOR(+) RP_VECTOR_OPERATOR(-) RP_VECTOR_OPERATOR(*) RP_VECTOR_OPERATOR(/)
RP_VECTOR_OPERATOR(%) RP_VECTOR_OPERATOR(&) RP_VECTOR_OPERATOR(|) RP_VECTOR_OPERATOR(^)
RP_VECTOR_OPERATOR(<<) RP_VECTOR_OPERATOR(>>)
RP_FOR_VECTORS V operator-(const V &a) { return operator*<V, Of>(a, RP_ANY(-1)); }
RP_FOR_VECTORS V operator~(const V &a) { return operator^<V, Of>(a, RP_ANY(-1)); }
RP_FOR_VECTORS V &operator++(V &a) { return operator+=<V, Of>(a, RP_ANY(1)); }
RP_FOR_VECTORS V &operator--(V &a) { return operator-=<V, Of>(a, RP_ANY(1)); }
RP_FOR_VECTORS V operator++(V &a, int) { V old = a; ++a; return old; }
RP_FOR_VECTORS V operator--(V &a, int) { V old = a; --a; return old; }
// clang-format on

RP_FOR_VECTORS bool operator==(const V &a, RP_ANY b)
{
    RP_ANY own(a);
    for (int i = 0; i < own.count; i++)
        if (own.items[i] != b.items[i]) return false;
    return true;
}

RP_FOR_VECTORS bool operator!=(const V &a, RP_ANY b)
{
    return !operator==<V, Of>(a, b);
}
