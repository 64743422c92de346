/* Describes a kernel's parameters as data, so that arguments can be checked on every target.
 * Uses no standard header, because the run-time GPU compilers have none.
 * src/target/signature.h reads the result. */
#pragma once

namespace reprise
{

enum parameter_class : unsigned { other = 0, pointer = 1, integer = 2, floating = 3 };

template <class T> struct classify {
    static constexpr unsigned kind = __is_enum(T) ? integer : other;
    static constexpr unsigned element_kind = other, element_size = 0;
};

#define RP_CLASSIFY(type, as)                                                                      \
    template <> struct classify<type> {                                                            \
        static constexpr unsigned kind = as, element_kind = other, element_size = 0;               \
    };                                                                                             \
    template <> struct classify<type *> {                                                          \
        static constexpr unsigned kind = pointer, element_kind = as, element_size = sizeof(type);  \
    };                                                                                             \
    template <> struct classify<const type *> : classify<type *> {                                 \
    };

template <class T> struct classify<T *> {
    static constexpr unsigned kind = pointer, element_kind = other, element_size = 0;
};

RP_CLASSIFY(bool, integer)
RP_CLASSIFY(char, integer)
RP_CLASSIFY(signed char, integer)
RP_CLASSIFY(unsigned char, integer)
RP_CLASSIFY(short, integer)
RP_CLASSIFY(unsigned short, integer)
RP_CLASSIFY(int, integer)
RP_CLASSIFY(unsigned, integer)
RP_CLASSIFY(long, integer)
RP_CLASSIFY(unsigned long, integer)
RP_CLASSIFY(long long, integer)
RP_CLASSIFY(unsigned long long, integer)
RP_CLASSIFY(float, floating)
RP_CLASSIFY(double, floating)
#undef RP_CLASSIFY

struct parameter {
    unsigned size, kind, element_kind, element_size;
};

/* The parameters, then one of size 0. */
template <class Kernel> struct signature;
template <class... P> struct signature<void (*)(P...)> {
    parameter parameters[sizeof...(P) + 1] = {
        {sizeof(P), classify<P>::kind, classify<P>::element_kind, classify<P>::element_size}...,
        {0, 0, 0, 0}};
};
#if __cplusplus >= 201703L
template <class... P> struct signature<void (*)(P...) noexcept> : signature<void (*)(P...)> {
};
#endif

} // namespace reprise
