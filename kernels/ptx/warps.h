/* What a warp's lanes do together in PTX, on the host. None of it orders memory. */
#pragma once

#include <reprise/host/language/tensor_cores.h>
#include <reprise/ptx/memory.h>

namespace reprise::ptx
{

RP_INLINE masked warp(u32 mask)
{
    lane();
    return {mask};
}

/* `bounds` has the last lane that may be read, and above it the bits that choose a segment. */
RP_PTX list<2> shfl(u32 value, u32 where, u32 bounds, u32 mask)
{
    const int own = lane(), operand = where & 31, segment = bounds >> 8 & 31;
    const int limit = (own & segment) | (bounds & 31 & ~segment);
    const int source = M::has(dot_up)     ? own - operand
                       : M::has(dot_down) ? own + operand
                       : M::has(dot_bfly) ? own ^ operand
                                          : (own & segment) | (operand & ~segment);
    const bool is_valid = M::has(dot_up) ? source >= limit : source <= limit;
    return list_of(from_lane(warp(mask), value, is_valid ? source : own), is_valid);
}

RP_PTX u32 vote(bool own, u32 mask)
{
    const tally found = count_lanes(warp(mask), own, true);
    if (M::has(dot_ballot)) return u32(found.agreeing);
    if (M::has(dot_any)) return found.agreeing != 0;
    return found.unanimous() || (M::has(dot_uni) && !found.agreeing);
}

RP_PTX T redux(T value, u32 mask)
{
    return reduce_lanes(warp(mask).mask, value, [](T a, T b) { return updated<M>(a, b); });
}

template <class M> RP_INLINE list<2> elect(u32 mask)
{
    const u32 leader = __builtin_ctzll(warp(mask).exchange(0).present);
    return list_of(leader, leader == lane());
}

RP_PTX u32 __activemask(RP_SITE)
{
    lane();
    return ::__activemask(site);
}

/* The matrix instructions need every lane. */
RP_INLINE const uint64_t *offers_of_all(u64 offer)
{
    const wave_values wave = warp(0xffffffff).exchange(offer);
    if (wave.present != 0xffffffff)
        violation("a matrix instruction lacks lane %d of its warp", __builtin_ctzll(~wave.present));
    return wave.values;
}

/* Of an 8 by 8 matrix of 16-bit elements, lane 4r + c holds the cth pair of row r. */
RP_PTX u32 movmatrix(u32 pair)
{
    const uint64_t *pairs = offers_of_all(pair) + lane() % 4 * 8 + lane() / 8;
    const u32 shift = lane() / 4 % 2 * 16;
    return u16(pairs[0] >> shift) | u32(u16(pairs[4] >> shift)) << 16;
}

using matrix_row = packet<u64, 2>;

RP_INLINE matrix_row *row_at(char *address)
{
    if (!is_shared(address)) violation("a matrix instruction's row is not in shared memory");
    return reinterpret_cast<matrix_row *>(address);
}

/* Lane 8m + r gives the address of row r of matrix m, and the access counts as that lane's. */
RP_PTX list<M::length> ldmatrix(char *address)
{
    offers_of_all(0);
    const u32 own = lane();
    matrix_row row = {};
    if (own < 8 * M::length) row = *row_at(address);
    list<M::length> pairs = {};
    for (u32 half = 0; half < 2; half++) {
        const uint64_t *rows = offers_of_all(row.parts[half]);
        if (half != (M::has(dot_trans) ? own / 16 : own % 4 / 2)) continue;
        for (int m = 0; m < M::length; m++, rows += 8) {
            const u32 first = own % 4 * 2, shift = own / 4 % 4 * 16;
            pairs.items[m] = M::has(dot_trans) ? u16(rows[first] >> shift) |
                                                     u32(u16(rows[first + 1] >> shift)) << 16
                                               : u32(rows[own / 4] >> own % 2 * 32);
        }
    }
    return pairs;
}

RP_PTX void stmatrix(char *address, list<M::length> pairs)
{
    const u32 own = lane();
    matrix_row row = {};
    for (u32 m = 0; m < M::length; m++) {
        const u32 pair = u32(pairs.items[m]);
        const uint64_t *parts =
            offers_of_all(M::has(dot_trans) ? movmatrix<M, T>(pair) : pair) + own % 8 * 4;
        if (m == own / 8) row = {{parts[0] | parts[1] << 32, parts[2] | parts[3] << 32}};
    }
    if (own < 8 * M::length) *row_at(address) = row;
    offers_of_all(0);
}

// clang-format off
struct s4 {};
struct u4 {};
template <class T> constexpr u32 element_width = is<T, s4> || is<T, u4> ? 4 : width<T>;
template <class T> constexpr u32 in_register = is<T, f64> ? 1 : 32 / element_width<T>;
// clang-format on

template <class T> RP_INLINE auto element(u64 bits, u32 index)
{
    bits >>= index * element_width<T>;
    if constexpr (element_width<T> == 4)
        return is<T, s4> ? s8(bits << 4) >> 4 : int(bits & 15);
    else if constexpr (is<T, tf32>)
        return as<f32>(bits & ~0x1fffull);
    else if constexpr (is_integer<T>)
        return int(T(bits));
    else
        return decoded(as<T>(bits));
}

/* Each register of A or B holds a run of a row or column, whose four runs are in four lanes. This
 * gives, for each register, those of the `Lanes` lanes from `first` on. */
template <class T, int Lanes, int Count>
RP_INLINE void gather(list<Count> own, u32 first, u64 (&out)[Count][Lanes])
{
    constexpr int at_once = is<T, f64> || Count == 1 ? 1 : 2;
    for (int i = 0; i < Count; i += at_once) {
        const uint64_t *offers =
            offers_of_all(at_once == 1 ? own.items[i] : u32(own.items[i]) | own.items[i + 1] << 32);
        for (int part = 0; part < at_once; part++)
            for (int other = 0; other < Lanes; other++)
                out[i + part][other] = offers[first + other] >> 32 * part;
    }
}

template <class T> constexpr float least_normal = is<T, f16> ? 0x1p-14f : 0x1p-126f;

/* One element of a product, from a row, a column and what is added. */
template <class M, class A, class C, class Factor, int Count>
RP_INLINE u64 inner_product(const Factor (&x)[Count], const Factor (&y)[Count], Factor c)
{
    if constexpr (is<C, s32>) {
        s64 sum = c;
        for (int k = 0; k < Count; k++)
            sum += x[k] * y[k];
        return u32(M::has(dot_satfinite) ? clamped<s32>(sum) : s32(sum));
    } else if constexpr (is<C, f64>) {
        for (int k = 0; k < Count; k++)
            c = std::fma(x[k], y[k], c);
        return raw(c);
    } else if constexpr (sizeof(A) == 1) {
        /* Hopper takes these as two products of halves, and adds c last. */
        u64 sum = 0;
        for (int part = 0; part < 2; part++) {
            Factor u[Count / 2], v[Count / 2];
            for (int k = 0; k < Count / 2; k++)
                u[k] = x[k / 2 * 4 + 2 * part + k % 2], v[k] = y[k / 2 * 4 + 2 * part + k % 2];
            sum = inner_product<M, f16, C>(u, v, as<C>(sum));
        }
        return raw(add<with<>>(as<C>(sum), c));
    } else {
        const double sum = tensor_sum<Count>(x, y, least_normal<A>, c, least_normal<C>);
        const bool rounds = is<C, f16> || fabs(sum) >= 0x1p128;
        const u64 bits = raw(rounds ? encoded<with<>, C>(sum) : encoded<with<dot_rz>, C>(sum));
        return bits == sign_bit<C> ? 0 : bits;
    }
}

/* Lane 4g + t has columns 2t and 2t + 1 of rows g and g + 8. */
template <class M, class D, class A, class B, class C, int OfA, int OfB, int OfC>
__attribute__((noinline)) list<OfC> mma(list<OfA> a, list<OfB> b, list<OfC> c)
{
    constexpr u32 rows = OfA / OfB, run = in_register<A>, depth = OfB * 4 * run;
    constexpr u32 per_register = is<C, f16> ? 2 : 1;
    u64 of_rows[OfA][4], of_columns[OfB][8];
    gather<A>(a, lane() / 4 * 4, of_rows);
    gather<B>(b, lane() % 4 * 8, of_columns);
    decltype(element<A>(0, 0)) x[rows][depth], y[2][depth];
    for (u32 k = 0; k < depth; k++) {
        const u32 part = k / run / 4, other = k / run % 4;
        for (u32 row = 0; row < rows; row++)
            x[row][k] = element<A>(of_rows[part * rows + row][other], k % run);
        for (u32 column = 0; column < 2; column++)
            y[column][k] = element<B>(of_columns[part][column * 4 + other], k % run);
    }
    list<OfC> d = {};
    for (u32 i = 0; i < 2 * rows; i++) {
        const auto added = element<C>(c.items[i / per_register], i % per_register);
        d.items[i / per_register] |= inner_product<M, A, C>(x[i / 2], y[i % 2], added)
                                     << i % per_register * 16;
    }
    return d;
}

} // namespace reprise::ptx
