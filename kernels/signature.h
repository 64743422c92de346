/* Describes a kernel's parameters and limits as data, so that arguments can be checked on every
 * target. Uses no standard header, because the run-time GPU compilers have none.
 * src/target/source/signatures.c uses it, and src/target/signature.h reads the result. */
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

constexpr unsigned has_defaults = 1; /* a flag */

/* It follows the parameters, and ends their list with its 0. */
struct traits {
    unsigned zero, flags, most_threads, default_count;

    template <class First, class... Rest> __device__ void bound(First threads, Rest...)
    {
        most_threads = threads;
    }
};

template <class... P> struct parameter_list {
    static constexpr unsigned room = 0;
};

/* Each parameter's default has a whole number of slots. */
template <class First, class... Rest> struct parameter_list<First, Rest...> {
    static constexpr unsigned room = (sizeof(First) + 15) / 16 * 16 + parameter_list<Rest...>::room;
};

template <unsigned Index, class... P> struct parameter_at;
template <class First, class... Rest> struct parameter_at<0, First, Rest...> {
    typedef First type;
    static constexpr unsigned offset = 0;
};
template <unsigned Index, class First, class... Rest> struct parameter_at<Index, First, Rest...> {
    typedef typename parameter_at<Index - 1, Rest...>::type type;
    static constexpr unsigned offset =
        parameter_list<First>::room + parameter_at<Index - 1, Rest...>::offset;
};

template <class Kernel, unsigned Flags> struct signature;
template <unsigned Flags> struct alignas(16) signature<void (*)(), Flags> {
    reprise::traits traits = {0, Flags, 0, 0};
};
template <class... P, unsigned Flags> struct alignas(16) signature<void (*)(P...), Flags> {
    parameter parameters[sizeof...(P)] = {
        {sizeof(P), classify<P>::kind, classify<P>::element_kind, classify<P>::element_size}...};
    reprise::traits traits = {0, Flags, 0, 0};
    unsigned char defaults[Flags & has_defaults ? parameter_list<P...>::room : 1] = {};
};
#if __cplusplus >= 201703L
template <class... P, unsigned Flags>
struct signature<void (*)(P...) noexcept, Flags> : signature<void (*)(P...), Flags> {
};
#endif

template <unsigned Index, class... P>
__device__ void set_default(traits &of, void (*)(P...),
                            typename parameter_at<Index, P...>::type value)
{
    unsigned char *slot = (unsigned char *)(&of + 1) + parameter_at<Index, P...>::offset;
    for (unsigned i = 0; i < sizeof value; i++)
        slot[i] = reinterpret_cast<const unsigned char *>(&value)[i];
    of.default_count++;
}

} // namespace reprise
