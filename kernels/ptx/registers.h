/* What translated PTX is built from, for the host and hiprtc: see src/target/source/ptx/. Each
 * instruction is a function template over its modifiers and its types. */
#pragma once

static_assert(__cplusplus >= 201703L, "reprise declines: inline PTX needs C++17 on this target");

namespace reprise::ptx
{

// clang-format off
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using reprise::u64;
using s8 = signed char; using s16 = short; using s32 = int; using s64 = long long;
using b8 = u8; using b16 = u16; using b32 = u32; using b64 = u64;
using f32 = float; using f64 = double; using pred = bool;

template <int Fraction> struct narrow { static constexpr int fraction = Fraction; u16 bits; };
template <int Fraction> struct eight_bits { static constexpr int fraction = Fraction; u8 bits; };
template <class T> struct two { T low, high; };
using f16 = narrow<10>; using bf16 = narrow<7>; using e4m3 = eight_bits<3>; using e5m2 = eight_bits<2>;
using f16x2 = two<f16>; using bf16x2 = two<bf16>; using f32x2 = two<f32>;
using e4m3x2 = two<e4m3>; using e5m2x2 = two<e5m2>;
struct tf32 { u32 bits; };

template <class T> constexpr bool is_two = false;
template <class T> constexpr bool is_two<two<T>> = true;
template <class T, class U> constexpr bool is = std::is_same<T, U>::value;
template <class T> constexpr bool is_integer = std::is_integral<T>::value;
template <class T> constexpr bool is_signed = std::is_signed<T>::value;
template <class T> constexpr u32 width = 8 * sizeof(T);
template <class T> constexpr T least = is_signed<T> ? T(1ull << (width<T> - 1)) : T(0);
template <class T> constexpr T most = T(~least<T>);

enum modifier {
    dot_rn, dot_rz, dot_rm, dot_rp, dot_rna, dot_rni, dot_rzi, dot_rmi, dot_rpi,
    dot_ftz, dot_sat, dot_satfinite, dot_relu, dot_NaN, dot_xorsign, dot_approx, dot_full,
    dot_lo, dot_hi, dot_cc, dot_shiftamt, dot_l, dot_r, dot_clamp, dot_wrap,
    dot_f4e, dot_b4e, dot_rc8, dot_ecl, dot_ecr, dot_rc16,
    dot_eq, dot_ne, dot_lt, dot_le, dot_gt, dot_ge, dot_ls, dot_hs,
    dot_equ, dot_neu, dot_ltu, dot_leu, dot_gtu, dot_geu, dot_num, dot_nan,
    dot_finite, dot_infinite, dot_number, dot_notanumber, dot_normal, dot_subnormal,
    dot_and, dot_or, dot_xor, dot_add, dot_min, dot_max, dot_inc, dot_dec, dot_exch,
    dot_ca, dot_cg, dot_cs, dot_lu, dot_cv, dot_nc, dot_v2, dot_v4, dot_v8, dot_to,
    dot_relaxed, dot_acquire, dot_release, dot_acq_rel, dot_cta, dot_cluster, dot_gpu, dot_gl, dot_sys,
    dot_sync, dot_aligned, dot_arrive, dot_arrive_drop, dot_expect_tx, dot_parity, dot_noinc,
    dot_up, dot_down, dot_bfly, dot_idx, dot_all, dot_any, dot_uni, dot_ballot,
    dot_x1, dot_x2, dot_x4, dot_trans,
};
// clang-format on

template <modifier... Given> struct with {
    static constexpr __uint128_t given = (0 | ... | (__uint128_t(1) << Given));

    /* Any of them. */
    template <class... More> static constexpr bool has(More... wanted)
    {
        return ((given >> wanted & 1) || ...);
    }
    static constexpr int length = has(dot_v8)           ? 8
                                  : has(dot_v4, dot_x4) ? 4
                                  : has(dot_v2, dot_x2) ? 2
                                                        : 1;
};

template <class T> RP_INLINE T as(u64 bits)
{
    if constexpr (is_integer<T>)
        return T(bits);
    else
        return same_bits<T>(word_of<T>(bits));
}

/* A signed integer keeps its sign in a wider register. */
template <class T> RP_INLINE u64 raw(T value)
{
    if constexpr (is_integer<T>)
        return u64(value);
    else
        return bits_of(value);
}

template <int Count> struct list {
    u64 items[Count];
};

template <class... T> RP_INLINE list<sizeof...(T)> list_of(T... values)
{
    return {{raw(values)...}};
}

struct reg {
    u64 bits = ~0ull;
    bool is_set = false;

    template <class T> RP_INLINE void set(T value) { bits = raw(value), is_set = true; }
};

/* `Bits` is what the operand's constraint implies, and 0 for a constant. */
template <u32 Bits, class T> RP_INLINE reg input(T value)
{
    static_assert(Bits == 0 ? !std::is_floating_point<T>::value : width<T> == Bits,
                  "the type of an asm operand does not match its constraint");
    if constexpr (Bits == 0)
        return {u64(value), true};
    else
        return {bits_of(value), true};
}

/* Gives the variable its value when the statement ends. */
template <u32 Bits, class T> struct bound : reg {
    static_assert(width<T> == Bits, "the type of an asm operand does not match its constraint");
    T &variable;

    RP_INLINE bound(T &to, reg first) : reg(first), variable(to) {}
    RP_INLINE ~bound()
    {
        if (is_set) variable = as<typename std::remove_cv<T>::type>(bits);
#if RP_STRICT
        if (!is_set) mark_unwritten((void *)&variable, sizeof variable);
#endif
    }
};

template <u32 Bits, class T> RP_INLINE bound<Bits, T> output(T &variable)
{
    return {variable, reg()};
}

template <u32 Bits, class T> RP_INLINE bound<Bits, T> changed(T &variable)
{
    return {variable, input<Bits>(variable)};
}

/* A warp of PTX has 32 lanes. */
RP_OVERRIDABLE u32 lane()
{
#ifdef RP_WAVE
    if (RP_WAVE != 32) decline("the kernel uses PTX for warps of 32 lanes, in waves of 64");
#endif
    return __lane_id() % 32;
}

RP_OVERRIDABLE u32 lanes(bool before, bool own, bool after)
{
    const u32 bit = 1u << lane();
    return (before ? bit - 1 : 0) | (own ? bit : 0) | (after ? ~(bit - 1) ^ bit : 0);
}

} // namespace reprise::ptx
