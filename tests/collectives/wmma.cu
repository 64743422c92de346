#include "checks.h"

#include <mma.h>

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
}
