/* Atomics that name their scope and order. */
#include "checks.h"

#include <cuda/atomic>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/atomic>
#include <cuda/std/limits>
#include <cuda_fp16.h>

enum colour { red, green };

struct own_memory {
    int number;
    unsigned bits;
    long long wide;
    float real;
    colour shade;
    int *pointer;
};
__device__ own_memory own[128];

__global__ void values(int *out)
{
    int failed = -1;
    own_memory &mine = own[THREAD];
    cuda::atomic_ref<int, cuda::thread_scope_device> number(mine.number);
    number = 0x7fffffff;
    CHECK(number.fetch_add(2, cuda::memory_order_relaxed) == 0x7fffffff && number == -0x7fffffff);
    CHECK(number.exchange(5) == -0x7fffffff && ++number == 6 && number-- == 6 &&
          (number -= 7) == -2);
    CHECK(number.fetch_max(1) == -2 && number.fetch_min(-3) == 1 && number.load() == -3);
    int expected = 4;
    CHECK(!number.compare_exchange_strong(expected, 9) && expected == -3);
    CHECK(number.compare_exchange_strong(expected, 9, cuda::std::memory_order_acq_rel));
    number.wait(8);

    cuda::std::atomic_ref<unsigned> bits(mine.bits);
    bits.store(0xf0, cuda::std::memory_order_release);
    CHECK((bits |= 0x0f) == 0xff && bits.fetch_and(0x3c) == 0xff && (bits ^= 0x11) == 0x2d);
    cuda::atomic_ref<float, cuda::thread_scope_block> real(mine.real);
    real = 1.5f;
    CHECK(real.fetch_add(2) == 1.5f && real.fetch_sub(4) == 3.5f && real.fetch_min(-2) == -0.5f);
    cuda::atomic_ref<colour, cuda::thread_scope_thread> shade(mine.shade);
    shade = green;
    CHECK(shade.exchange(red) == green && shade.load() == red);
    cuda::atomic_ref<int *> pointer(mine.pointer);
    pointer = out;
    CHECK(pointer.fetch_add(3) == out && --pointer == out + 2 && mine.pointer == out + 2);

    const int agent = __HIP_MEMORY_SCOPE_AGENT;
    __hip_atomic_store(&mine.wide, 1LL << 40, __ATOMIC_RELEASE, agent);
    CHECK(__hip_atomic_fetch_add(&mine.wide, -1, __ATOMIC_RELAXED, agent) == 1LL << 40);
    CHECK(__hip_atomic_fetch_min(&mine.wide, -5, __ATOMIC_SEQ_CST, agent) == (1LL << 40) - 1);
    long long seen = 0;
    CHECK(!__hip_atomic_compare_exchange_strong(&mine.wide, &seen, 1, __ATOMIC_ACQ_REL,
                                                __ATOMIC_ACQUIRE, agent));
    CHECK(seen == -5 && __hip_atomic_load(&mine.wide, __ATOMIC_ACQUIRE, agent) == -5);

    __nv_atomic_store_n(&mine.number, 7, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_add(&mine.number, 3, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    CHECK(__nv_atomic_fetch_max(&mine.number, -1, __NV_ATOMIC_ACQ_REL) == 10);
    __nv_atomic_load(&mine.number, &expected, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
    CHECK(__nv_atomic_compare_exchange_n(&mine.number, &expected, 11, false, __NV_ATOMIC_RELAXED,
                                         __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE));
    __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
    CHECK(__atomic_add_fetch(&mine.number, 1, __ATOMIC_RELAXED) == 12);
    CHECK(__scoped_atomic_load_n(&mine.number, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) == 12);

    const float low = cuda::std::numeric_limits<float>::lowest();
    const cuda::std::array<int, 2> pair = {mine.number, -1};
    CHECK(cuda::maximum<>{}(low, 2.0f) == 2 && cuda::minimum<float>{}(2.0f, low) == low);
    CHECK(cuda::maximum<>{}(pair[0], 12.5) == 12.5 && cuda::minimum<>{}(pair[0], pair[1]) == -1);
    CHECK(__half2float(cuda::maximum<>{}(__float2half(low), __float2half(3))) == 3);
    CHECK(cuda::ceil_div(pair[0], 5) == 3 && cuda::round_up(pair[0], 5) == 15);
    CHECK(cuda::round_down(pair[0], 5) == 10 && cuda::std::plus<int>{}(pair[0], 1) == 13);
    out[THREAD] = failed;
}

using namespace cuda;
__device__ cuda::atomic<int, thread_scope_device> arrived;
__device__ binary_semaphore<thread_scope_device> lock(1);
__device__ int parts[128], locked_sum;

/* The last thread to arrive sees what all the others wrote before. */
__global__ void ordering(int *out)
{
    int failed = -1;
    parts[THREAD] = THREAD;
    if (threadIdx.x == 0) {
        lock.acquire();
        locked_sum += blockIdx.x + 1;
        lock.release();
    }
    if (arrived.fetch_add(1, cuda::memory_order_release) == 127) {
        cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
        int sum = 0;
        for (int part : parts)
            sum += part;
        CHECK(sum == 127 * 64 && locked_sum == 3);
        arrived = locked_sum = 0;
    }
    out[THREAD] = failed;
}
