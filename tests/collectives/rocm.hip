#include "checks.h"

#include <rocprim/rocprim.hpp>
#include <rocwmma/rocwmma.hpp>

constexpr int T = 128;

template <class Class> __device__ typename Class::storage_type &storage()
{
    __shared__ typename Class::storage_type own;
    __syncthreads();
    return own;
}

__global__ void primitives(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    using namespace rocprim;
    using Load = block_load<unsigned, T, N, block_load_method::block_load_warp_transpose>;
    using Store = block_store<unsigned, T, N, block_store_method::block_store_transpose>;
    using Reduce = block_reduce<unsigned, T>;
    using Scan = block_scan<unsigned, T>;
    using Sort = block_radix_sort<unsigned, T, N, int>;
    using WarpReduce = warp_reduce<unsigned, 8, true>;
    using WarpScan = warp_scan<unsigned>;
    unsigned items[N], outs[N], out, total;
    Load().load(in, items, T * N, 0u, storage<Load>());
    CHECK_ITEMS(items[i] == in[at]);
    Reduce().reduce(items, out, storage<Reduce>(), Compose());
    Reduce().reduce(in[t], total, 70);
    CHECK(t || (out == composed(in, 0, T * N) && total == added(in, 0, 70)));
    Scan().exclusive_scan(items, outs, 7, total, storage<Scan>(), Compose());
    CHECK_ITEMS(outs[i] == after_7(in, 0, at) && total == composed(in, 0, T * N));
    Scan().inclusive_scan(in[t], out, total);
    CHECK(out == added(in, 0, t + 1) && total == added(in, 0, T));
    Carry carry;
    Scan().inclusive_scan(in[t], out, storage<Scan>(), carry, plus<unsigned>());
    CHECK(out == 7 + added(in, 0, t + 1));
    WarpReduce().reduce(in[t], out, storage<WarpReduce>());
    CHECK(out == added(in, t / 8 * 8, t / 8 * 8 + 8));
    WarpScan().exclusive_scan(in[t], out, 7, storage<WarpScan>(), Compose());
    CHECK(out == after_7(in, t - lane_id(), t) && warp_size() == warpSize);
    block_exchange<unsigned, T, N>().blocked_to_striped(items, outs);
    CHECK_ITEMS(outs[i] == in[i * T + t]);
    int heads[N], origins[N] = {t * N, t * N + 1, t * N + 2};
    block_discontinuity<unsigned, T>().flag_heads(heads, items, Less());
    CHECK_ITEMS(heads[i] == (!at || Less()(in[at - 1], in[at])));
    Sort().sort_desc(items, origins, storage<Sort>(), 0, 4);
    __shared__ unsigned stored[T * N];
    Store().store(stored, items);
    __syncthreads();
    CHECK_ITEMS(stored[at] == in[origins[i]] && sorted_place(in, T * N, origins[i], true) == at);
}

namespace wmma = rocwmma;

/* Each wave works out 2 (a b + 1), where b lies by columns. */
template <int M, int K, class In, class Out>
__device__ void product(const unsigned *in, int *failed, int t)
{
    __shared__ In a[M * K], b[K * M];
    __shared__ Out results[T / 32][M * M];
    Out *d = results[t / wmma::Constants::AMDGCN_WAVE_SIZE];
    for (int i = t; i < M * K; i += T)
        a[i] = In(float(in[i] % 9) - 4), b[i] = In(float(in[i] / 9 % 9) - 4);
    wmma::synchronize_workgroup();
    wmma::fragment<wmma::matrix_a, M, M, K, In, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, M, M, K, In, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, M, M, K, Out> sum;
    wmma::fill_fragment(sum, Out(1));
    wmma::load_matrix_sync(left, a, K), wmma::load_matrix_sync(right, b, K);
    wmma::mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] *= 2;
    wmma::store_matrix_sync(d, sum, M, wmma::mem_row_major);
    for (int at = t % warpSize; at < M * M; at += warpSize) {
        float expected = 1;
        for (int k = 0; k < K; k++)
            expected += float(a[at / M * K + k]) * float(b[at % M * K + k]);
        CHECK(d[at] == 2 * expected);
    }
}

__global__ void products(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    product<16, 16, wmma::float16_t, wmma::float32_t>(in, failed, t);
    product<32, 8, wmma::bfloat16_t, float>(in, failed, t);
    product<16, 32, int8_t, int32_t>(in, failed, t);
}
