#include "checks.h"

#include <cub/cub.cuh>

template <class Reduce, int T> __device__ void reduce(const unsigned *in, int *failed, int t)
{
    unsigned items[N] = {in[t * N], in[t * N + 1], in[t * N + 2]};
    const unsigned part = make<Reduce>().Sum(in[t], T - 9), all = make<Reduce>().Sum(items);
    CHECK(t || (part == added(in, 0, T - 9) && all == added(in, 0, T * N)));
}

template <class Scan, int T> __device__ void scan(const unsigned *in, int *failed, int t)
{
    unsigned items[N] = {in[t * N], in[t * N + 1], in[t * N + 2]}, outs[N], out, total;
    make<Scan>().InclusiveScan(in[t], out, Compose(), total);
    CHECK(out == composed(in, 0, t + 1) && total == composed(in, 0, T));
    make<Scan>().ExclusiveScan(items, outs, 7u, Compose(), total);
    CHECK_ITEMS(outs[i] == after_7(in, 0, at) && total == composed(in, 0, T * N));
    make<Scan>().template InclusiveScan<N>(items, outs, Compose());
    CHECK_ITEMS(outs[i] == composed(in, 0, at + 1));
    Carry carry = {};
    make<Scan>().ExclusiveSum(items, items, carry);
    CHECK_ITEMS(items[i] == 7 + added(in, 0, at) && (t || carry.total == added(in, 0, T * N)));
}

template <int T> __global__ void combine(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    reduce<cub::BlockReduce<unsigned, T>, T>(in, failed, t);
    reduce<cub::BlockReduce<unsigned, T, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>, T>(in, failed,
                                                                                        t);
    const unsigned in_order = make<cub::BlockReduce<unsigned, T>>().Reduce(in[t], Compose());
    CHECK(t || in_order == composed(in, 0, T));
    scan<cub::BlockScan<unsigned, T>, T>(in, failed, t);
    scan<cub::BlockScan<unsigned, T, cub::BLOCK_SCAN_WARP_SCANS>, T>(in, failed, t);
}

constexpr int T = 128;

__global__ void warps(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    constexpr int W = 16;
    const int m = t % W, first = t - m;
    __shared__ cub::WarpReduce<unsigned, W>::TempStorage for_reduce[T / W];
    __shared__ cub::WarpScan<unsigned, W>::TempStorage for_scan[T / W];
    cub::WarpReduce<unsigned, W> reduce(for_reduce[t / W]);
    cub::WarpScan<unsigned, W> scan(for_scan[t / W]);
    unsigned out = reduce.Reduce(in[t], Compose(), 11), before, total;
    CHECK(m || out == composed(in, t, t + 11));
    out = reduce.HeadSegmentedSum(in[t], m % 5 == 0);
    CHECK(m % 5 || out == added(in, t, min(t + 5, first + W)));
    out = reduce.TailSegmentedReduce(in[t], m == 6, Compose());
    CHECK(m != 7 || out == composed(in, t, first + W));
    scan.Scan(in[t], out, before, 7u, Compose());
    CHECK(out == after_7(in, first, t + 1) && before == after_7(in, first, t));
    scan.ExclusiveSum(in[t], out, total);
    CHECK(out == added(in, first, t) && total == added(in, first, first + W));
    CHECK(scan.Broadcast(t, 3) == first + 3);

    const auto mask = cub::WarpMask<W>(cub::LaneId() / W);
    CHECK(cub::ShuffleIndex<W>(t, 5, mask) == first + 5);
    CHECK(cub::ShuffleUp<W>(t, 2, 0, mask) == (m < 2 ? t : t - 2));
    CHECK(cub::ShuffleDown<W>(t, 2, W - 1, mask) == (m + 2 < W ? t + 2 : t));
    CHECK(cub::Log2<5>::VALUE == 3 && cub::RowMajorTid(T / 2, 2, 1) == t);
    CHECK(cub::Traits<float>::Lowest() == -0x1.fffffep127f && cub::Traits<short>::Max() == 32767);
    CHECK(cub::Traits<int>::Lowest() == -2147483647 - 1 && cub::Traits<unsigned>::Max() == ~0u);
    CHECK(cub::Max()(t, 9) == max(t, 9) && cub::Min()(t, 9) == min(t, 9) && CUB_MIN(t, 0) == 0);
    using Pair = cub::KeyValuePair<int, unsigned>;
    const Pair best = make<cub::BlockReduce<Pair, T / 2, cub::BLOCK_REDUCE_RAKING, 2>>().Reduce(
        Pair(t, t % 50), cub::ArgMax());
    CHECK(t || (best.key == 49 && cub::ArgMin()(Pair(3, 1), Pair(2, 1)).key == 2));

    using Load = cub::WarpLoad<unsigned, N, cub::WARP_LOAD_TRANSPOSE, W>;
    using Store = cub::WarpStore<unsigned, N, cub::WARP_STORE_TRANSPOSE, W>;
    using Exchange = cub::WarpExchange<unsigned, N, W>;
    using Sort = cub::WarpMergeSort<unsigned, N, W, int>;
    __shared__ struct {
        Load::TempStorage load;
        Store::TempStorage store;
        Exchange::TempStorage exchange;
        Sort::TempStorage sort;
        unsigned stored[W * N];
    } shared[T / W];
    auto &own = shared[t / W];
    const unsigned *tile = in + first * N;
    unsigned items[N], striped[N];
    int origins[N] = {m * N, m * N + 1, m * N + 2};
    Load(own.load).Load(tile, items);
    Exchange(own.exchange).BlockedToStriped(items, striped);
    CHECK_ITEMS(items[i] == in[at] && striped[i] == tile[i * W + m]);
    Sort(own.sort).StableSort(items, origins, Less());
    Store(own.store).Store(own.stored, items);
    __syncwarp();
    CHECK_ITEMS(own.stored[m * N + i] == tile[origins[i]] &&
                sorted_place(tile, W * N, origins[i], false) == m * N + i);
}

template <int How> __device__ void transfer(const unsigned *in, int *failed, int t)
{
    constexpr int N = How == 4 ? 8 : 3, valid = T * N - 70;
    __shared__ unsigned stored[T * N];
    unsigned items[N];
    make<cub::BlockLoad<unsigned, T, N, cub::BlockLoadAlgorithm(How)>>().Load(in, items, valid, 5);
    for (int i = 0; i < N; i++) {
        const int at = How == cub::BLOCK_LOAD_STRIPED ? i * T + t : t * N + i;
        CHECK(items[i] == (at < valid ? in[at] : 5));
        stored[at] = 6;
    }
    make<cub::BlockStore<unsigned, T, N, cub::BlockStoreAlgorithm(How)>>().Store(stored, items,
                                                                                 valid + 9);
    __syncthreads();
    CHECK_ITEMS(stored[at] == (at < valid ? in[at] : at < valid + 9 ? 5 : 6));
}

__global__ void tiles(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    transfer<0>(in, failed, t), transfer<1>(in, failed, t), transfer<3>(in, failed, t);
    transfer<4>(in, failed, t), transfer<5>(in, failed, t);

    using Exchange = cub::BlockExchange<unsigned, T, N>;
    const int lane = t % warpSize, last = T * N - 1;
    unsigned items[N], outs[N];
    int ranks[N] = {last - t * N, last - t * N - 1, last - t * N - 2};
    cub::LoadDirectStriped<T>(t, in, outs);
    make<cub::BlockExchange<unsigned, T, N, true>>().StripedToBlocked(outs, items);
    CHECK_ITEMS(items[i] == in[at]);
    make<Exchange>().BlockedToWarpStriped(items, outs);
    CHECK_ITEMS(outs[i] == in[(t - lane) * N + i * warpSize + lane]);
    make<Exchange>().ScatterToBlocked(items, outs, ranks);
    CHECK_ITEMS(outs[i] == in[last - at]);
    if (t == 0) ranks[0] = -1;
    make<Exchange>().ScatterToStripedGuarded(items, outs, ranks);
    CHECK_ITEMS(i * T + t == last || outs[i] == in[last - i * T - t]);

    using Flags = cub::BlockDiscontinuity<unsigned, T>;
    using Differences = cub::BlockAdjacentDifference<unsigned, T>;
    int heads[N], tails[N];
    make<Flags>().FlagHeadsAndTails(heads, tails, 0u, items, Less());
    CHECK_ITEMS(heads[i] == (!at || Less()(in[at - 1], in[at])));
    CHECK_ITEMS(tails[i] == Less()(in[at], at < last ? in[at + 1] : 0));
    make<Flags>().FlagHeads(
        heads, items, [](unsigned, unsigned, int at) { return at % 7 == 1; }, 0u);
    CHECK_ITEMS(heads[i] == (at % 7 == 1));
    make<Differences>().SubtractRightPartialTile(items, outs, cub::Difference(), 100);
    CHECK_ITEMS(outs[i] == in[at] - (at < 99 ? in[at + 1] : 0));
    make<Differences>().SubtractLeft(items, items, cub::Difference(), 7u);
    CHECK_ITEMS(items[i] == in[at] - (at ? in[at - 1] : 7));
}

__global__ void sorts(const unsigned *in, int *failed)
{
    BEGIN_CHECKS;
    unsigned keys[N];
    float reals[N];
    int origins[N], numbers[N];
    for (int i = 0; i < N; i++)
        origins[i] = t * N + i, keys[i] = in[t * N + i] << 3;
    make<cub::BlockRadixSort<unsigned, T, N, int>>().SortDescendingBlockedToStriped(keys, origins,
                                                                                    3, 7);
    CHECK_ITEMS(keys[i] == in[origins[i]] << 3 &&
                sorted_place(in, T * N, origins[i], true) == i * T + t);

    for (int i = 0; i < N; i++) {
        origins[i] = t * N + i, keys[i] = in[t * N + i], numbers[i] = int(keys[i] % 16) - 8;
        reals[i] = numbers[i] ? numbers[i] : t % 2 ? -0.0f : 0.0f;
    }
    make<cub::BlockRadixSort<float, T, N, int>>().Sort(reals, origins);
    make<cub::BlockRadixSort<int, T, N>>().Sort(numbers);
    CHECK_ITEMS(sorted_place(in, T * N, origins[i], false) == at && reals[i] == numbers[i]);

    for (int i = 0; i < N; i++)
        origins[i] = t * N + i, numbers[i] = keys[i] % 16;
    make<cub::BlockMergeSort<unsigned, T, N, int>>().StableSort(keys, origins, Less(), 100, 15u);
    CHECK_ITEMS(at >= 100 ||
                (keys[i] == in[origins[i]] && sorted_place(in, 100, origins[i], false) == at));

    __shared__ unsigned bins[16];
    make<cub::BlockHistogram<int, T, N, 16>>().Histogram(numbers, bins);
    make<cub::BlockHistogram<int, T, N, 16, cub::BLOCK_HISTO_ATOMIC>>().Composite(numbers, bins);
    __syncthreads();
    unsigned count = 0;
    for (int at = 0; t < 16 && at < T * N; at++)
        count += in[at] % 16 == t;
    CHECK(t >= 16 || bins[t] == 2 * count);
}

/* Gives a hash of the bits of each way to add floats. */
__global__ void float_order(const unsigned *in, unsigned *hashes)
{
    __shared__ unsigned bits[7][T];
    const int t = threadIdx.x;
    float items[5], outs[5], x, results[7];
    for (int i = 0; i < 5; i++)
        items[i] = __uint_as_float((in[t * 5 + i] & 0x83ffffff) | 0x3c000000);
    using Raking = cub::BlockScan<float, T>;
    using ByWarps = cub::BlockScan<float, T, cub::BLOCK_SCAN_WARP_SCANS>;
    results[0] = make<cub::BlockReduce<float, T>>().Sum(items);
    results[1] = make<cub::BlockReduce<float, T, cub::BLOCK_REDUCE_RAKING>>().Sum(items[1], 101);
    results[2] =
        make<cub::BlockReduce<float, T, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>>().Sum(items[2]);
    make<Raking>().InclusiveSum(items[0], results[3]);
    make<ByWarps>().ExclusiveScan(items[0], results[4], 0.3f, cub::Sum());
    make<Raking>().InclusiveSum(items, outs, x), results[5] = outs[3] + x;
    auto carry = [](float) { return 0.3f; };
    make<ByWarps>().ExclusiveSum(items, outs, carry), results[6] = outs[2];
    for (int row = 0; row < 7; row++)
        bits[row][t] = row < 3 && t ? 0 : __float_as_uint(results[row]);
    __syncthreads();
    for (int i = 0; t < 7 && i < T; i++)
        hashes[t] = (i ? hashes[t] * 31 : 0) + bits[t][i];
}
