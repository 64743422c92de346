/* AMD's matrix instructions that give floats. */
#pragma once

#include <reprise/clang/vectors.h>
#include <reprise/fp8/formats.h>
#include <reprise/host/language/narrow.h>

/* Kernels unroll hundreds of these instructions, which would take minutes to compile in line. The
 * parts touch only the thread's own stack, so nothing need watch them. */
#if RP_STRICT || RP_TRACKED
#define RP_MFMA_PART RP_UNWATCHED inline
#else
#define RP_MFMA_PART __attribute__((noinline)) inline
#endif

// clang-format off
namespace reprise
{

RP_INLINE void require_of_mfma(bool holds, const char *otherwise)
{
    if (!holds) decline("the kernel uses a matrix instruction %s, which the host cannot run", otherwise);
}

RP_INLINE wave_values exchange_for_mfma(u64 value)
{
    const wave_values wave = masked{~0ull}.exchange(value);
    require_of_mfma(RP_WAVE == 64 && !~wave.present, "without all of 64 lanes");
    return wave;
}

template <class Format> RP_MFMA_PART float decode_as(unsigned bits) { return Format::decode(bits); }

/* The rows of the left factor, or the columns of the right, with `Count` elements in each lane.
 * The lanes of one such line take turns to hold `run` of its elements. */
template <int Count> struct mfma_factor {
    u64 words[Count / 4][64];
    float (*decode)(unsigned);
    int bits, run;

    __attribute__((noinline)) mfma_factor(const void *registers, int bits, float decode(unsigned), int run = Count)
        : decode(decode), bits(bits), run(run)
    {
        for (int i = 0; i < Count * bits / 64; i++) {
            u64 word;
            __builtin_memcpy(&word, static_cast<const char *>(registers) + 8 * i, 8);
            __builtin_memcpy(words[i], exchange_for_mfma(word).values, sizeof words[i]);
        }
    }

    /* The line that starts in lane `first`, and goes on in `Lanes` lanes that lie evenly apart. */
    template <int Lanes> RP_MFMA_PART void read(int first, float (&line)[Lanes * Count]) const
    {
        const int width = bits, length = run, per_word = 64 / width;
        const auto decoded = decode;
        for (int k = 0; k < Lanes * Count; k += per_word) {
            const int turn = k / length, index = turn / Lanes * length + k % length;
            u64 word = words[index / per_word][first + turn % Lanes * (64 / Lanes)];
            for (int i = 0; i < per_word; i++, word >>= width) line[k + i] = decoded(word & ((1 << width) - 1));
        }
    }
};

RP_INLINE double power_of_scale(u64 scale) { return scale == 0xff ? NAN : same_bits<double>((scale + 1023 - 127) << 52); }

/* A lane gets runs of four rows of one column. With a size of 4, every four lanes have matrices of
 * their own. If there are `scales`, each lane's is for 32 elements of its line, with the row's in
 * the lowest byte and the column's in the next. */
template <int Size, int Count>
RP_MFMA_PART void mfma(const mfma_factor<Count> &a, const mfma_factor<Count> &b, float *sums, const uint64_t *scales = nullptr)
{
    constexpr int lanes = Size == 4 ? 1 : 64 / Size, depth = lanes * Count, part = depth < 32 ? depth : 32;
    const int lane = lane_id(), column = Size == 4 ? lane : lane % Size;
    float left[depth], right[depth];
    b.template read<lanes>(column, right);
    for (int i = 0; i < Size / lanes; i++) {
        const int row = (i / 4 * lanes + lane / Size) * 4 + i % 4;
        a.template read<lanes>(row, left);
        for (int start = 0; start < depth; start += part) {
            float sum = scales ? 0 : sums[i];
            for (int k = start; k < start + part; k++) sum = fmaf(left[k], right[k], sum);
            const uint64_t *own = scales ? scales + start / 32 * Size : nullptr;
            sums[i] = !own ? sum : float(sums[i] + sum * power_of_scale(own[row] & 0xff) * power_of_scale(own[column] >> 8));
        }
    }
}

template <int Size> using mfma_sums = ext_vector<float, Size == 32 ? 16 : 4>;

/* The operands may be vectors of either of Clang's kinds, or integers. */
template <int Size, int Count, int Bits, class A, class B, class C>
RP_INLINE C plain_mfma(A a, B b, C c, float decode_a(unsigned), float decode_b(unsigned), bool broadcasts)
{
    static_assert(8 * sizeof a == Count * Bits && sizeof b == sizeof a, "a matrix instruction has a factor of the wrong size");
    require_of_mfma(!broadcasts, "that broadcasts its operands");
    auto sums = same_bits<mfma_sums<Size>>(c);
    mfma<Size, Count>({&a, Bits, decode_a}, {&b, Bits, decode_b}, &sums[0]);
    return same_bits<C>(sums);
}

RP_MFMA_PART float decode_e2m1(unsigned bits)
{
    const unsigned exponent = bits >> 1 & 3, halves = exponent ? (2 + (bits & 1)) << (exponent - 1) : bits & 1;
    return (bits & 8 ? -0.5f : 0.5f) * halves;
}

template <class Registers> RP_INLINE mfma_factor<32> scaled_factor(const Registers &given, int format)
{
    static_assert(sizeof given == 32, "a matrix instruction has a factor of the wrong size");
    require_of_mfma(format == 0 || format == 1 || format == 4, "on 6-bit floats");
    if (format == 4) return {&given, 4, decode_e2m1};
    return {&given, 8, format ? &decode_as<e5m2> : &decode_as<e4m3>, 16};
}

} // namespace reprise

#define RP_MFMA(name, size, depth, fraction) \
    template <class A, class B, class C = reprise::mfma_sums<size>> \
    RP_INLINE C __builtin_amdgcn_mfma_f32_##size##x##size##x##depth##name(A a, B b, C c, int blocks, int block, int lanes) \
    { \
        const auto decode = &reprise::decode_as<reprise::narrow_format<fraction>>; \
        return reprise::plain_mfma<size, size == 4 ? 4 : size * depth / 64, 16>(a, b, c, decode, decode, blocks | block | lanes); \
    }
RP_MFMA(f16, 4, 4, 10) RP_MFMA(f16, 16, 16, 10) RP_MFMA(f16, 32, 8, 10) RP_MFMA(_f16, 16, 32, 10) RP_MFMA(_f16, 32, 16, 10)
RP_MFMA(bf16_1k, 4, 4, 7) RP_MFMA(bf16_1k, 16, 16, 7) RP_MFMA(bf16_1k, 32, 8, 7) RP_MFMA(_bf16, 16, 32, 7) RP_MFMA(_bf16, 32, 16, 7)

/* The kind of 8-bit float depends on the GPU, whose number reprise puts after the name. */
#define RP_BYTE_MFMA(name, size, fraction_a, fraction_b) \
    template <int Gpu, class C = reprise::mfma_sums<size>> \
    RP_INLINE C __builtin_amdgcn_mfma_f32_##name(long a, long b, C c, int blocks, int block, int lanes) \
    { \
        reprise::require_of_mfma(Gpu, "on 8-bit floats with neither -D__gfx942__ nor -D__gfx950__"); \
        return reprise::plain_mfma<size, 8, 8>(a, b, c, reprise::decode_as<reprise::byte_format<fraction_a, Gpu == 942>>, \
                                               reprise::decode_as<reprise::byte_format<fraction_b, Gpu == 942>>, blocks | block | lanes); \
    }
#define RP_BYTE_MFMAS(shape, size) \
    RP_BYTE_MFMA(shape##_fp8_fp8, size, 3, 3) RP_BYTE_MFMA(shape##_fp8_bf8, size, 3, 2) \
    RP_BYTE_MFMA(shape##_bf8_fp8, size, 2, 3) RP_BYTE_MFMA(shape##_bf8_bf8, size, 2, 2)
RP_BYTE_MFMAS(16x16x32, 16) RP_BYTE_MFMAS(32x32x16, 32)

/* AMD's compiler takes two constant zeros to mean no scaling, and the GPU other zeros to mean 2^-127. */
#define RP_SCALED_MFMA(size, depth) \
    template <class A, class B, class C = reprise::mfma_sums<size>> \
    RP_INLINE C __builtin_amdgcn_mfma_scale_f32_##size##x##size##x##depth##_f8f6f4( \
        A a, B b, C c, int format_a, int format_b, int byte_a, unsigned scales_a, int byte_b, unsigned scales_b) \
    { \
        reprise::require_of_mfma(reprise::lanes_with(reprise::exchange_for_mfma(scales_a | scales_b), 0) != ~0ull, "whose scales are all 0"); \
        const auto left = reprise::scaled_factor(a, format_a), right = reprise::scaled_factor(b, format_b); \
        const unsigned own = (scales_a >> 8 * (byte_a & 3) & 0xff) | (scales_b >> 8 * (byte_b & 3) & 0xff) << 8; \
        auto sums = reprise::same_bits<reprise::mfma_sums<size>>(c); \
        reprise::mfma<size>(left, right, &sums[0], reprise::exchange_for_mfma(own).values); \
        return reprise::same_bits<C>(sums); \
    }
RP_SCALED_MFMA(16, 128) RP_SCALED_MFMA(32, 64)
    // clang-format on
