/* Asynchronous copies. Element i of the source is i + 1. */
#include "checks.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

constexpr int TILES = 5;
__device__ __align__(16) int source[TILES * 256];

__global__ void fill(int *out)
{
    for (int i = THREAD; i < TILES * 256; i += 128)
        source[i] = i + 1;
    out[THREAD] = -1;
}

// clang-format off
/* It ends with a copy in flight, which the next block must not get. */
__global__ void primitives(int *out)
{
    __shared__ int4 stage[5][64];
    const int t = threadIdx.x, *from = source + 4 * t;
    int failed = -1;
    stage[4][t].x = -7;
    __pipeline_memcpy_async(&stage[0][t], from, 16, 6);
    __pipeline_commit();
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                 "cp.async.commit_group;" :: SHARED(&stage[1][t]), "l"(from), "r"(t % 2 * 16) : "memory");
    asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async.ca.shared::cta.global [%0], [%1], 8, p;"
                 "@p cp.async.ca.shared.global [%0+8], [%1+4], %3; }"
                 :: SHARED(&stage[2][t]), "l"(from), "r"(t % 2), "n"(4) : "memory");
    __pipeline_wait_prior(1);
    CHECK(stage[0][t].y == 4 * t + 2 && stage[0][t].z == 4 * t + 3 && stage[0][t].w == 0);
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    CHECK(stage[1][t].w == t % 2 * (4 * t + 4));
    asm volatile("cp.async.wait_all;" ::: "memory");
    CHECK(t % 2 ? stage[2][t].y == 4 * t + 2 : stage[2][t].y == 0 && stage[2][t].z == 4 * t + 2);

    auto line = cuda::make_pipeline();
    for (int i = 0; i < 3; i++) {
        line.producer_acquire();
        cuda::memcpy_async(&stage[3][t].x + i, from + 3 - i, sizeof(int), line);
        line.producer_commit();
    }
    line.consumer_wait();
    CHECK(stage[3][t].x == 4 * t + 4);
    line.consumer_release();
    cuda::pipeline_consumer_wait_prior<1>(line);
    CHECK(stage[3][t].y == 4 * t + 3);
    line.consumer_wait();
    CHECK(stage[3][t].z == 4 * t + 2 && stage[4][t].x == -7);

    const auto block = cooperative_groups::this_thread_block();
    block.sync();
    cooperative_groups::memcpy_async(block, &stage[0][0].x, source + 256, cuda::aligned_size_t<16>(1024));
    cooperative_groups::memcpy_async(block, &stage[1][0].x, 256, source + 512, 129);
    cooperative_groups::wait_prior<1>(block);
    CHECK(stage[0][63 - t].w == 512 - 4 * t);
    cooperative_groups::wait(block);
    CHECK(stage[1][32].x == 641 && stage[1][32].y == 0);
    __pipeline_memcpy_async(&stage[4][t], from, 4);
    __pipeline_commit();
    out[THREAD] = failed;
}

/* Every thread produces and consumes; then the first warp produces and the second consumes. */
__global__ void pipelines(int *out)
{
    __shared__ __align__(16) int stage[2][256];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> states[2];
    const auto block = cooperative_groups::this_thread_block();
    const int t = threadIdx.x;
    int failed = -1;
    auto unified = cuda::make_pipeline(block, &states[0]);
    for (int used = 0, fetched = 0; used < TILES; used++) {
        for (; fetched < TILES && fetched < used + 2; fetched++) {
            unified.producer_acquire();
            cuda::memcpy_async(block, stage[fetched % 2], source + 256 * fetched, cuda::aligned_size_t<16>(1024), unified);
            unified.producer_commit();
        }
        unified.consumer_wait();
        CHECK(stage[used % 2][255 - 4 * t] == 256 * used + 256 - 4 * t);
        unified.consumer_release();
    }
    auto split = cuda::make_pipeline(block, &states[1], t < 32 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int tile = 0; tile < TILES; tile++) {
        if (t < 32) {
            split.producer_acquire();
            cuda::memcpy_async(&stage[tile % 2][t], source + 256 * tile + t, sizeof(int), split);
            split.producer_commit();
        } else {
            split.consumer_wait();
            CHECK(stage[tile % 2][63 - t] == 256 * tile + 64 - t);
            split.consumer_release();
        }
    }
    out[THREAD] = failed;
}

struct count_phase {
    int *phases;
    __device__ void operator()() { ++*phases; }
};

__global__ void barriers(int *out)
{
    __shared__ __align__(16) int stage[256];
    __shared__ cuda::barrier<cuda::thread_scope_block> plain;
    __shared__ cuda::barrier<cuda::thread_scope_block, count_phase> counting;
    __shared__ int phases;
    const auto block = cooperative_groups::this_thread_block();
    const int t = threadIdx.x;
    int failed = -1;
    if (t == 0) init(&plain, 64), init(&counting, 64, count_phase{&phases}), phases = 0;
    block.sync();
    for (int tile = 0; tile < TILES; tile++) {
        cuda::memcpy_async(block, stage, source + 256 * tile, sizeof(int) * 250, plain);
        plain.wait(plain.arrive());
        CHECK(stage[249 - t] == 256 * tile + 250 - t);
        counting.arrive_and_wait();
        CHECK(phases == tile + 1);
    }
    stage[t] = -t;
    if (t < 32) plain.arrive_and_drop();
    for (int round = 0; t >= 32 && round < 2; round++) {
        plain.arrive_and_wait();
        CHECK(stage[63 - t] == t - 63);
    }
    out[THREAD] = failed;
}

#define AWAIT(barrier, parity) \
    asm volatile("{ .reg .pred done; WAIT: mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 done, [%0], %1;" \
                 "@done bra.uni DONE; bra.uni WAIT; DONE: }" :: SHARED(barrier), "r"(parity) : "memory")

__global__ void mbarriers(int *out)
{
    __shared__ __align__(16) int stage[256];
    __shared__ __mbarrier_t full, empty, landed;
    const int t = threadIdx.x;
    int failed = -1;
    if (t == 0) {
        __mbarrier_init(&empty, 64), __mbarrier_init(&landed, 64);
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;"
                     "fence.proxy.async.shared::cta;" :: SHARED(&full) : "memory");
    }
    __syncthreads();
    for (int tile = 0; tile < TILES; tile++) {
        if (t == 0)
            asm volatile("mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [%0], 1024;"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 1024, [%0];"
                         :: SHARED(&full), SHARED(stage), "l"(source + 256 * tile) : "memory");
        AWAIT(&full, tile % 2);
        CHECK(stage[4 * t] == 256 * tile + 4 * t + 1);
        const __mbarrier_token_t token = __mbarrier_arrive(&empty);
        while (!__mbarrier_test_wait(&empty, token)) {}
    }
    __pipeline_memcpy_async(&stage[t], source + t, 4);
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: SHARED(&landed) : "memory");
    AWAIT(&landed, 0);
    CHECK(stage[63 - t] == 64 - t);
    __pipeline_memcpy_async(&stage[64 + t], source + t, 4);
    __pipeline_arrive_on(&empty);
    asm volatile("{ .reg .b64 token; .reg .pred done; mbarrier.arrive.shared.b64 token, [%0];"
                 "AGAIN: mbarrier.test_wait.shared.b64 done, [%0], token; @!done bra AGAIN; }" :: SHARED(&empty) : "memory");
    CHECK(stage[127 - t] == 64 - t);
    out[THREAD] = failed;
}
// clang-format on
