/* Kernels that break a rule. The comments give what must be said of each on ref. */
#include "checks.h"

#include <cuda/barrier>
#include <cuda_pipeline.h>

// clang-format off
__global__ void k(const int *x, int *y, int which)
{
    __shared__ __align__(16) int tile[256];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const int t = threadIdx.x;
    int value = 0;
    tile[t] = x[t];
    if (t == 0) init(&barrier, 64);
    __syncthreads();
    switch (which) {
    case 0: // sound
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(), __pipeline_wait_prior(0); break;
    case 1: // fails: no wait
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(); break;
    case 2: // fails: no commit
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_wait_prior(0); break;
    case 3: // fails: its group may stay in flight
        __pipeline_memcpy_async(&tile[t], x + t, 4), __pipeline_commit(), __pipeline_wait_prior(1); break;
    case 4: // fails: no wait for the barrier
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
        asm volatile("wgmma.fence.sync.aligned;"); break;
    case 18: // skipped: divides an integer by zero
        asm volatile("rem.u32 %0, 1, %0;" : "+r"(value)); break;
    }
    y[t] = tile[t] + value;
}
// clang-format on
