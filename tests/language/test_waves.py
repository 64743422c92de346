"""Waves of 64 lanes, which no recording covers, and lanes that are not there."""

import numpy as np

ROWS = "#define PUT(value) out[row++ * blockDim.x + threadIdx.x] = (value)\n"
VALUES = np.random.default_rng(1).integers(-1000, 1000, 128)


def table(threads, *rows):
    """Each row is a function of the lane, and of the values in its wave."""
    def cell(row, thread):
        wave = [int(x) for x in VALUES[:threads][thread // 64 * 64:][:64]]
        return row(thread % 64, wave) % 2**64
    return np.array([[cell(row, t) for t in range(threads)] for row in rows], np.uint64)


def lanes(wave, wanted):
    return sum(1 << lane for lane, x in enumerate(wave) if wanted(x))


def test_shuffles_cross_all_64_lanes(expect):
    source = ROWS + """
    __global__ void k(const long *in, long *out) {
        long x = in[threadIdx.x], row = 0;
        PUT(warpSize);
        PUT(__shfl(x, 63));
        PUT(__shfl(x, __lane_id() + 70));
        PUT(__shfl(x, 35, 32));
        PUT(__shfl_up(x, 33));
        PUT(__shfl_down(x, 32));
        PUT(__shfl_down(x, 64));
        PUT(__shfl_down(x, 5, 16));
        PUT(__shfl_xor(x, 42));
        PUT(__shfl_xor(x, 32, 32));
        PUT(__shfl_up_sync(~0ull, x, 1));
        PUT(__shfl_xor_sync(__match_any(x & 1), x, 0));
    }"""
    out = table(128, lambda i, w: 64, lambda i, w: w[63], lambda i, w: w[(i + 6) % 64],
                lambda i, w: w[i // 32 * 32 + 3], lambda i, w: w[i - 33 if i >= 33 else i],
                lambda i, w: w[i | 32], lambda i, w: w[i],
                lambda i, w: w[i + 5 if i % 16 < 11 else i], lambda i, w: w[i ^ 42],
                lambda i, w: w[i % 32], lambda i, w: w[max(i - 1, 0)], lambda i, w: w[i])
    expect(source, {"in": VALUES}, {"out": out}, block=128, wave=64)


def test_votes_and_groups_in_a_partial_wave_of_64(expect):
    source = "#include <hip/hip_cooperative_groups.h>\n" + ROWS + """
    namespace cg = cooperative_groups;
    __global__ void k(const long *in, long *out) {
        int x = in[threadIdx.x], row = 0, same;
        PUT(__activemask());
        PUT(__ballot(x > 0));
        PUT(x > 0 ? __ballot(x & 1) : __activemask());
        PUT(__any(__lane_id() == 50));
        PUT(__all(__lane_id() < 48));
        PUT(__match_any_sync(~0ull, x & 3));
        PUT(__match_all_sync(~0ull, __lane_id() / 48, &same));
        PUT(__reduce_add_sync(~0ull, x));
        PUT(__reduce_min_sync(~0ull, x));
        auto tile = cg::tiled_partition<16>(cg::this_thread_block());
        PUT(tile.ballot(x > 0));
        PUT(cg::reduce(tile, x, cg::plus<int>()));
        PUT(x > 0 ? cg::inclusive_scan(cg::coalesced_threads(), x) : 0);
    }"""
    out = table(112, lambda i, w: 2**len(w) - 1, lambda i, w: lanes(w, lambda x: x > 0),
                lambda i, w: lanes(w, lambda x: x > 0 and x & 1 if w[i] > 0 else x <= 0),
                lambda i, w: len(w) > 50, lambda i, w: len(w) <= 48,
                lambda i, w: lanes(w, lambda x: x & 3 == w[i] & 3),
                lambda i, w: 2**48 - 1 if len(w) == 48 else 0,
                lambda i, w: sum(w), lambda i, w: min(w),
                lambda i, w: lanes(w[i // 16 * 16:][:16], lambda x: x > 0),
                lambda i, w: sum(w[i // 16 * 16:][:16]),
                lambda i, w: sum(x for x in w[:i + 1] if x > 0) if w[i] > 0 else 0)
    expect(source, {"in": VALUES}, {"out": out}, block=112, wave=64)


SUM_OF_EIGHT = """
__global__ void k(const long *in, long *out) {
    long x = in[threadIdx.x];
    for (int distance = 4; distance; distance /= 2)
        x += __shfl_down_sync(0xff, x, distance);
    if (threadIdx.x == %d) *out = x;
}"""


def test_an_absent_lane_may_be_read_and_thrown_away(expect):
    expect(SUM_OF_EIGHT % 0, {"in": VALUES}, {"out": VALUES[:8].sum(keepdims=True)}, block=8)


def test_an_output_from_an_absent_lane_is_reported(launch):
    out = VALUES[4:8].sum(keepdims=True)
    result = launch(SUM_OF_EIGHT % 4, {"in": VALUES}, {"out": out}, block=8, targets="ref")["ref"]
    assert result["verdict"] == "mismatch"
    assert "thread" in result["reason"] and "reads lane 8" in result["reason"]
