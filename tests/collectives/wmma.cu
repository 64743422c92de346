#include "checks.h"

#include <mma.h>
#include <type_traits>

using namespace nvcuda::wmma;

__device__ int number(unsigned bits)
{
    return int(bits % 9) - 4;
}

/* `layout` is as an H100 has it: what each bit of the lane, and then of the index in x, adds to the
 * row (a letter from a) or the column (from A). */
template <class Fragment, class T>
__device__ bool has_layout(const Fragment &loaded, const T *matrix, int down, int across,
                           const char *layout)
{
    bool right = true;
    int bits = 0;
    while (layout[bits])
        bits++;
    for (int i = 0; i < loaded.num_elements; i++) {
        int at = 0;
        for (int bit = 0; bit < bits; bit++) {
            const char to = (i << 5 | threadIdx.x % 32) >> bit & 1 ? layout[bit] : '-';
            if (to != '-') at += to >= 'a' ? down << (to - 'a') : across << (to - 'A');
        }
        right &= float(loaded.x[i]) == float(matrix[at]);
    }
    return right && loaded.num_elements == 1 << (bits - 5);
}

template <int M, int N, int K, class In, class Out, class Stored = In>
__device__ void product(const unsigned *in, int *failed, int t, const char *of_a, const char *of_b,
                        const char *of_c)
{
    __shared__ __align__(32) Stored a[32 * 16], b[32 * 16];
    __shared__ __align__(32) Out c[256], results[2][256];
    Out *d = results[t / 32];
    for (int i = t; i < 512; i += 64)
        a[i] = float(number(in[i])), b[i] = float(number(in[i] / 9));
    for (int i = t; i < 256; i += 64)
        c[i] = float(number(in[i] / 81));
    __syncthreads();
    fragment<matrix_a, M, N, K, In, row_major> left;
    fragment<matrix_b, M, N, K, In, col_major> right;
    fragment<accumulator, M, N, K, Out> sum;
    load_matrix_sync(left, a, 16), load_matrix_sync(right, b, 16);
    load_matrix_sync(sum, c, N, mem_row_major);
    CHECK(has_layout(left, a, 16, 1, of_a));
    CHECK(has_layout(right, b, 1, 16, of_b));
    CHECK(has_layout(sum, c, N, 1, of_c));
    mma_sync(sum, left, right, sum);
    store_matrix_sync(d, sum, M, mem_col_major);
    __syncwarp();
    for (int at = t % 32; at < M * N; at += 32) {
        float expected = c[at];
        for (int k = 0; k < K; k++)
            expected += float(a[at / N * 16 + k]) * float(b[at % N * 16 + k]);
        CHECK(float(d[at % N * M + at / N]) == expected);
    }
}

/* Of matrices in which all elements are the same. */
template <int K, class In, class Out, class Value, class... Saturates>
__device__ Out uniform_product(Value a, Value b, Out c, Saturates... saturates)
{
    fragment<matrix_a, 16, 16, K, In, col_major> left;
    fragment<matrix_b, 16, 16, K, In, row_major> right;
    fragment<accumulator, 16, 16, K, Out> sum;
    fill_fragment(left, a), fill_fragment(right, b), fill_fragment(sum, c);
    mma_sync(sum, left, right, sum, saturates...);
    return sum.x[0];
}

#if defined(__CUDA_ARCH__) && !defined(__HIP_PLATFORM_AMD__)
/* With every bit of the fraction in use, and of several sizes. */
template <class Fragment> __device__ void fill_from(Fragment &to, const unsigned *in, int start)
{
    constexpr int count = sizeof to.x[0] == 2 ? 8 : 4;
    for (int i = 0; i < to.num_elements; i++) {
        const unsigned bits = in[(start + threadIdx.x * count + i % count) % 1024];
        to.x[i] = (int(bits >> 12) - 300000) * 0x1p-20f / (1 << bits % 4);
    }
}

#define MMA(shape, types, d, a, b, ...)                                                            \
    asm("mma.sync.aligned." shape ".row.col." types " " __VA_ARGS__                                \
        : "+r"((d)[0]), "+r"((d)[1]), "+r"((d)[2]), "+r"((d)[3])                                   \
        : "r"((a)[0]), "r"((a)[1]), "r"((a)[2]), "r"((a)[3]), "r"((b)[0]), "r"((b)[1]))
#define WIDE "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"

/* A sum of 1,024 products, which rounded additions would not get right, has the bits of mma.sync's.
 * Those are compared with a GPU's in tests/instructions. */
template <int K, class In, class Out> __device__ bool sums_as_ptx_does(const unsigned *in)
{
    fragment<matrix_a, 16, 16, K, In, row_major> left;
    fragment<matrix_b, 16, 16, K, In, col_major> right;
    fragment<accumulator, 16, 16, K, Out> sum;
    fill_fragment(sum, 0.0f);
    unsigned a[4], b[4], d[2][4] = {}, found[8];
    for (int k = 0; k < 1024; k += K) {
        fill_from(left, in, k / K * 7), fill_from(right, in, k / K * 13 + 500);
        mma_sync(sum, left, right, sum);
        memcpy(a, left.x, sizeof a), memcpy(b, right.x, sizeof b);
        for (int n = 0; n < 2; n++)
            if constexpr (K == 8)
                MMA("m16n8k4", "f32.tf32.tf32.f32", d[n], a, b + 2 * n,
                    "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
                    "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
                    "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};");
            else if constexpr (sizeof(Out) == 2)
                MMA("m16n8k16", "f16.f16.f16.f16", d[n], a, b + 2 * n,
                    "{%0, %1}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1};");
            else if constexpr (std::is_same_v<In, half>)
                MMA("m16n8k16", "f32.f16.f16.f32", d[n], a, b + 2 * n, WIDE);
            else
                MMA("m16n8k16", "f32.bf16.bf16.f32", d[n], a, b + 2 * n, WIDE);
    }
    memcpy(found, sum.x, sizeof sum.x);
    constexpr int words = sizeof(Out);
    bool same = true;
    for (int i = 0; i < 2 * words; i++)
        same &= found[i] == d[i / words][i % words] && found[i] != 0;
    return same;
}
/* The whole warp takes part, even if a lane has failed. */
#define CHECK_LONG_SUM(...)                                                                        \
    if (!sums_as_ptx_does<__VA_ARGS__>(in)) CHECK(false)
#else
#define CHECK_LONG_SUM(...)
#endif

__global__ void products(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    using tf32 = precision::tf32;
    product<16, 16, 16, half, float>(in, failed, t, "BCabcAdD-", "bcABCadD-", "BCabcAdD");
    product<32, 8, 16, half, half>(in, failed, t, "BCabcAdDe", "bcABCad--", "BCabcAde");
    product<8, 32, 16, nv_bfloat16, float>(in, failed, t, "BCabcAD", "bcABCaDdE", "bcABCaDE");
    product<32, 8, 16, signed char, int>(in, failed, t, "CDabcABde", "cdABCab", "BCabcAde");
    product<16, 16, 8, tf32, float, float>(in, failed, t, "ABabcdC", "abABCcD", "BCabcAdD");
    product<8, 8, 4, double, double>(in, failed, t, "ABabc", "abABC", "BCabcA");
    CHECK(uniform_product<8, tf32>(__uint_as_float(0x3f801fff), 0.125f, 0.0f) == 1);
    CHECK(__float_as_uint(__float_to_tf32(__uint_as_float(0x3f801000))) == 0x3f802000);
    CHECK(uniform_product<16, signed char>(100, 100, 2147483000, true) == 2147483647);
    CHECK(uniform_product<16, signed char>(100, 100, 2147483000) == int(0x80026e78));
    if (t >= 32) return;
    CHECK_LONG_SUM(16, half, float);
    CHECK_LONG_SUM(16, half, half);
    CHECK_LONG_SUM(16, nv_bfloat16, float);
    CHECK_LONG_SUM(8, tf32, float);
}
