/* The part of <type_traits> that kernels use. */
#pragma once

namespace rp_std
{
// clang-format off
template <class T, T Value> struct integral_constant {
    static constexpr T value = Value;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const { return Value; }
    constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class T> __device__ T &&declval() noexcept;

template <class T> struct type_identity { using type = T; };
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> : type_identity<T> {};
template <bool Test, class T = void> using enable_if_t = typename enable_if<Test, T>::type;
template <bool, class T, class U> struct conditional : type_identity<T> {};
template <class T, class U> struct conditional<false, T, U> : type_identity<U> {};
template <bool Test, class T, class U> using conditional_t = typename conditional<Test, T, U>::type;
template <class T, class U> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};

#define RP_TRANSFORM(name, ...) \
    template <class T> struct name : type_identity<__VA_ARGS__> {}; \
    template <class T> using name##_t = typename name<T>::type;
#define RP_REMOVE(name, From) template <class T> struct name<From> : type_identity<T> {};
RP_TRANSFORM(remove_const, T) RP_REMOVE(remove_const, const T)
RP_TRANSFORM(remove_volatile, T) RP_REMOVE(remove_volatile, volatile T)
RP_TRANSFORM(remove_reference, T) RP_REMOVE(remove_reference, T &) RP_REMOVE(remove_reference, T &&)
RP_TRANSFORM(remove_pointer, T) RP_REMOVE(remove_pointer, T *) RP_REMOVE(remove_pointer, T *const)
RP_REMOVE(remove_pointer, T *volatile) RP_REMOVE(remove_pointer, T *const volatile)
RP_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
RP_TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<T>>)
RP_TRANSFORM(add_const, const T)
RP_TRANSFORM(add_pointer, remove_reference_t<T> *)
RP_TRANSFORM(underlying_type, __underlying_type(T))
template <class T> struct decayed : remove_cv<T> {};
template <class T, size_t N> struct decayed<T[N]> : type_identity<T *> {};
template <class R, class... A> struct decayed<R(A...)> : type_identity<R (*)(A...)> {};
RP_TRANSFORM(decay, typename decayed<remove_reference_t<T>>::type)

template <class T> struct signs {};
#define RP_SIGNS(T) \
    template <> struct signs<signed T> { using with = signed T; using without = unsigned T; }; \
    template <> struct signs<unsigned T> : signs<signed T> {};
RP_SIGNS(char) RP_SIGNS(short) RP_SIGNS(int) RP_SIGNS(long) RP_SIGNS(long long)
template <> struct signs<char> : signs<signed char> {};
RP_TRANSFORM(make_signed, typename signs<remove_cv_t<T>>::with)
RP_TRANSFORM(make_unsigned, typename signs<remove_cv_t<T>>::without)

template <class T, class... Rest> struct common_type : decay<T> {};
template <class T, class U, class... Rest> struct common_type<T, U, Rest...>
    : common_type<decltype(true ? declval<T>() : declval<U>()), Rest...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

template <class T, class... Listed> struct is_among : false_type {};
template <class T, class First, class... Rest> struct is_among<T, First, Rest...>
    : bool_constant<is_same<remove_cv_t<T>, First>::value || is_among<T, Rest...>::value> {};
template <class T, bool Arithmetic> struct goes_below_zero : false_type {};
template <class T> struct goes_below_zero<T, true> : bool_constant<(T(-1) < T(0))> {};
template <class T, class U, class = void> struct converts : false_type {};
template <class T, class U>
struct converts<T, U, decltype(declval<void (&)(U)>()(declval<T>()))> : true_type {};

#if __cplusplus >= 201402L
#define RP_VALUE_OF(name) template <class... T> constexpr bool name##_v = name<T...>::value;
#else
#define RP_VALUE_OF(name)
#endif
#define RP_TRAIT(name, ...) template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; RP_VALUE_OF(name)
RP_VALUE_OF(is_same)
RP_TRAIT(is_void, is_among<T, void>::value)
RP_TRAIT(is_integral, is_among<T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
                               long, unsigned long, long long, unsigned long long, wchar_t, char16_t, char32_t>::value)
RP_TRAIT(is_floating_point, is_among<T, float, double, long double>::value)
RP_TRAIT(is_arithmetic, is_integral<T>::value || is_floating_point<T>::value)
RP_TRAIT(is_signed, goes_below_zero<T, is_arithmetic<T>::value>::value)
RP_TRAIT(is_unsigned, is_arithmetic<T>::value && !is_signed<T>::value)
RP_TRAIT(is_const, !is_same<T, remove_const_t<T>>::value)
RP_TRAIT(is_reference, !is_same<T, remove_reference_t<T>>::value)
RP_TRAIT(is_pointer, !is_same<T, remove_pointer_t<T>>::value)
RP_TRAIT(is_enum, __is_enum(T))
RP_TRAIT(is_class, __is_class(T))
RP_TRAIT(is_empty, __is_empty(T))
RP_TRAIT(is_trivial, __is_trivial(T))
RP_TRAIT(is_pod, __is_pod(T))
RP_TRAIT(is_standard_layout, __is_standard_layout(T))
RP_TRAIT(is_trivially_copyable, __is_trivially_copyable(T))
RP_TRAIT(is_scalar, is_arithmetic<T>::value || is_pointer<T>::value || __is_enum(T))
RP_TRAIT(negation, !T::value)
#define RP_JUNCTION(name, decisive) \
    template <class... T> struct name : bool_constant<!decisive> {}; \
    template <class T, class... Rest> struct name<T, Rest...> \
        : conditional_t<bool(T::value) == decisive, bool_constant<decisive>, name<Rest...>> {}; \
    RP_VALUE_OF(name)
RP_JUNCTION(conjunction, false) RP_JUNCTION(disjunction, true)
template <class T, class U> struct is_base_of : bool_constant<__is_base_of(T, U)> {};
RP_VALUE_OF(is_base_of)
template <class T, class U> struct is_convertible : converts<T, U> {};
RP_VALUE_OF(is_convertible)
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <size_t Size, size_t Alignment = 16> struct aligned_storage {
    struct type { alignas(Alignment) unsigned char bytes[Size]; };
};
template <size_t Size, size_t Alignment = 16> using aligned_storage_t = typename aligned_storage<Size, Alignment>::type;
// clang-format on
} // namespace rp_std
