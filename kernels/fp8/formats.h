/* The four kinds of 8-bit float. */
#pragma once

namespace reprise
{

/* A sign, an exponent, and `Fraction` bits. The "fnuz" kinds have one NaN, in the place of -0, and
 * no infinity. Of the others, the one with three bits has no infinity either. */
template <int Fraction, bool Fnuz> struct byte_format {
    static constexpr int bias = (1 << (6 - Fraction)) - 1 + Fnuz;
    static constexpr bool has_infinity = Fraction == 2 && !Fnuz, has_one_zero = Fnuz;
    static constexpr unsigned largest = Fnuz ? 0x7f : has_infinity ? 0x7b : 0x7e;
    static constexpr unsigned not_a_number = Fnuz ? 0x80 : 0x7f;

    static RP_INLINE float decode(unsigned bits)
    {
        const unsigned magnitude = bits & 0x7f, sign = (bits & 0x80) << 24;
        if (has_infinity && magnitude == largest + 1) return same_bits<float>(sign | 0x7f800000);
        if (Fnuz ? bits == not_a_number : magnitude > largest) return same_bits<float>(0x7fffffff);
        const unsigned wide = magnitude >> Fraction
                                  ? (magnitude << (23 - Fraction)) + ((127 - bias) << 23)
                                  : bits_of(float(magnitude) / float(1 << (bias - 1 + Fraction)));
        return same_bits<float>(sign | wide);
    }

    /* To nearest even. A number that is too large becomes the largest if `saturate`, and otherwise
     * infinity or NaN. */
    static __device__ inline unsigned char encode(double x, bool saturate)
    {
        const u64 magnitude = bits_of(x) << 1 >> 1;
        const unsigned sign = unsigned(bits_of(x) >> 56) & 0x80;
        if (magnitude > 0x7ffull << 52) return not_a_number;

        const int exponent = int(magnitude >> 52) - 1023 + bias;
        const int shift = exponent > 0 ? 52 - Fraction : minimum(53 - Fraction - exponent, 63);
        const u64 significand = magnitude << 12 >> 12 | 1ull << 52;
        unsigned kept = unsigned(significand >> shift) + (maximum(exponent - 1, 0) << Fraction);
        kept += (significand << (64 - shift) | (kept & 1)) > 1ull << 63;
        if (kept > largest) return sign | (largest + !saturate);
        return Fnuz && kept == 0 ? 0 : sign | kept;
    }
};

using e4m3 = byte_format<3, false>;
using e5m2 = byte_format<2, false>;
using e4m3_fnuz = byte_format<3, true>;
using e5m2_fnuz = byte_format<2, true>;

} // namespace reprise
