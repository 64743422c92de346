/* A sound kernel, but for the mistake that its argument chooses. */
#include <cub/cub.cuh>
#include <mma.h>

namespace wmma = nvcuda::wmma;

using BlockReduce = cub::BlockReduce<int, 64>;
using BlockScan = cub::BlockScan<int, 64, cub::BLOCK_SCAN_WARP_SCANS>;
using BlockExchange = cub::BlockExchange<int, 64, 1>;
using BlockRadixSort = cub::BlockRadixSort<int, 64, 2>;

enum {
    NONE,
    REUSED_STORAGE,
    SHARED_STORAGE,
    SORTED_TWICE,
    REDUCED_ELSEWHERE,
    REDUCED_AND_LIMITED,
    REDUCED_FLAG,
    NO_INITIAL_VALUE,
    RANK,
    BIN,
    POINTER,
    STRIDE,
    DIFFERENT_POINTERS,
    HALF_A_WARP
};

__global__ void misuse(int *out, int mistake)
{
    __shared__ union {
        BlockReduce::TempStorage reduce;
        BlockScan::TempStorage scan;
        BlockExchange::TempStorage exchange;
        BlockRadixSort::TempStorage sort;
    } storage;
    __shared__ int bins[4];
    __shared__ __align__(32) float matrix[17 * 20];
    const int t = threadIdx.x;

    int x = BlockReduce(storage.reduce).Sum(t), items[1] = {t % (mistake == BIN ? 5 : 4)};
    if (mistake != REUSED_STORAGE) __syncthreads();
    x += BlockReduce(storage.reduce).Sum(2 * t);
    out[t] = t == 0 || mistake == REDUCED_ELSEWHERE ? x : 0;
    /* A large number in place of these results would change nothing. */
    if (mistake == REDUCED_AND_LIMITED) out[t] = min(1, cub::WarpReduce<int>().Sum(1));
    if (mistake == REDUCED_FLAG) out[t] = cub::WarpReduce<bool>().Reduce(true, cub::Max());
    __syncthreads();

    BlockScan(storage.scan).ExclusiveScan(t, x, cub::Sum());
    if (t || mistake == NO_INITIAL_VALUE) out[t] += x;
    if (mistake != SHARED_STORAGE) __syncthreads();
    int ranks[1] = {mistake == RANK ? t + 1 : 63 - t};
    BlockExchange(storage.exchange).ScatterToBlocked(items, ranks);
    cub::BlockHistogram<int, 64, 1, 4>().Histogram(items, bins);

    int keys[2] = {-t, t};
    BlockRadixSort(storage.sort).Sort(keys);
    if (mistake != SORTED_TWICE) __syncthreads();
    BlockRadixSort(storage.sort).SortDescending(keys);

    if (t >= (mistake == HALF_A_WARP ? 16 : 32)) return;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 1.0f);
    const int offset = mistake == POINTER ? 4 : mistake == DIFFERENT_POINTERS ? t / 16 * 8 : 8;
    wmma::store_matrix_sync(matrix + offset, sum, mistake == STRIDE ? 18 : 20, wmma::mem_row_major);
}
