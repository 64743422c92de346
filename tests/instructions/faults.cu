/* Each case's comment gives the verdict of ref, and words of its reason. */
#include "checks.h"

#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>

// clang-format off
__global__ void k(const int *x, int *y, int which)
{
    __shared__ __align__(16) int tile[256];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::atomic<int, cuda::thread_scope_block> flag;
    const int t = threadIdx.x;
    int value = 0, locals[1] = {};
    asm volatile("" : "+r"(locals[0]));
    tile[t] = x[t];
    if (t == 0) init(&barrier, 64), flag = tile[64] = 0;
    __syncthreads();
    switch (which) {
    case 0: // close
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(), __pipeline_wait_prior(0); break;
    case 1: // mismatch: has yet to write
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(); break;
    case 2: // mismatch: has yet to write
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_wait_prior(0); break;
    case 3: // mismatch: has yet to write
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(), __pipeline_wait_prior(1); break;
    case 4: // mismatch: has yet to write
        cuda::memcpy_async(&tile[t], x + t, 4, barrier), __syncthreads(); break;
    case 5: // mismatch: has 12 bytes, and not 4, 8 or 16
        __pipeline_memcpy_async(tile, x, 12); break;
    case 6: // mismatch: source of an asynchronous copy is not aligned to 16 bytes
        __pipeline_memcpy_async(tile, x + 1, 16); break;
    case 7: // mismatch: destination of an asynchronous copy is not aligned to 8 bytes
        cuda::memcpy_async(tile + 1, x, cuda::aligned_size_t<8>(16), barrier); break;
    case 8: // mismatch: is not from global to shared memory
        __pipeline_memcpy_async(y, x, 4); break;
    case 9: // mismatch: reads or fills more than that
        __pipeline_memcpy_async(tile, x, 4, 5); break;
    case 10: // mismatch: reads 16 bytes outside buffer x
        __pipeline_memcpy_async(tile, x + 64, 16); break;
    case 11: // mismatch: .shared address that is outside shared memory
        asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "l"(tile)); break;
    case 12: // mismatch: outside shared variable tile
        asm volatile("st.shared.u32 [%0+1024], 0;" :: SHARED(tile)); break;
    case 13: // mismatch: as a .global address
        asm volatile("st.global.u32 [%0], 0;" :: "l"(tile)); break;
    case 14: // mismatch: lacks lane 31
        if (t == 31) return;
        asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(value)); break;
    case 15: // mismatch: 65 arrivals come to a barrier that expects 64
        (void)barrier.arrive(65); break;
    case 16: // mismatch: uses barrier 1 for 48 threads
        asm volatile("bar.sync 1, 48;"); break;
    case 17: // skipped: inline assembly (wgmma.fence.sync.aligned)
        asm volatile("wgmma.fence.sync.aligned;" : "+r"(locals[0])); break;
    case 18: // skipped: divides an integer by zero
        asm volatile("rem.u32 %0, 1, %0;" : "+r"(value)); break;
    case 19: // mismatch: a misaligned access
        asm volatile("ld.global.v2.u32 {%0, _}, [%1+4];" : "=r"(value) : "l"(x)); break;
    case 20: // mismatch: a misaligned access
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1+8];" : "=r"(value) : SHARED(tile)); break;
    case 21: // mismatch: a misaligned access
        asm volatile("ld.global.cg.v2.u32 {%0, _}, [%1+4];" : "=r"(value) : "l"(x)); break;
    case 22: // mismatch: has yet to write
        asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 0; @p mov.u32 %0, 0; }" : "=r"(value) : "r"(t)); break;
    case 23: // mismatch: a race on shared variable tile
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(), __pipeline_wait_prior(0);
        value = tile[t / 2] - t / 2; break;
    case 24: // mismatch: a race on shared variable tile
        barrier.arrive_and_wait();
        if (t == 63) tile[64] = 0;
        if (t == 0) value = tile[64];
        barrier.arrive_and_wait(); break;
    case 25: // mismatch: a race on shared variable tile
        asm volatile("bar.sync 1, 64;");
        if (t == 32) tile[64] = 0;
        if (t == 0) value = tile[64];
        asm volatile("bar.sync 1, 64;"); break;
    case 26: // mismatch: a race on shared variable tile
    case 27: // close
        if (t == 0) tile[64] = 0, flag.store(1, which == 26 ? cuda::memory_order_relaxed : cuda::memory_order_release);
        while (t == 63 && !flag.load(cuda::memory_order_acquire)) {}
        if (t == 63) value = tile[64];
        break;
    case 28: // close
        do asm volatile("atom.shared.cas.b32 %0, [%1], 0, 1; membar.cta;" : "=r"(value) : SHARED(&flag)); while (value);
        tile[64]++;
        asm volatile("{ .reg .b32 old; membar.cta; atom.shared.exch.b32 old, [%0], 0; }" :: SHARED(&flag)); break;
    case 29: // mismatch: source of an asynchronous copy is not aligned to 16 bytes
        cooperative_groups::memcpy_async(cooperative_groups::this_thread_block(), tile + 128, x + 1, cuda::aligned_size_t<16>(32)); break;
    case 30: // mismatch: has 24 bytes, which is not a multiple of 16
        cooperative_groups::memcpy_async(cooperative_groups::this_thread_block(), tile + 128, cuda::aligned_size_t<16>(8), x, cuda::aligned_size_t<16>(6)); break;
    }
    y[t] = tile[t] + value;
}
// clang-format on
