/* Kernels for test_execution.c that rely on a wave's lanes staying together. */
__device__ void add_halves(volatile int *sums, int lane)
{
    for (int half = 16; half; half /= 2)
        if (lane < half) sums[lane] += sums[lane + half];
}

__global__ void reduce(int *out)
{
    __shared__ int sums[128];
    sums[threadIdx.x] = threadIdx.x;
    __syncthreads();
    add_halves(sums + threadIdx.x / 32 * 32, threadIdx.x % 32);
    out[threadIdx.x] = sums[threadIdx.x / 32 * 32];
}

__global__ void scan(int *out)
{
    __shared__ volatile int sums[32];
    sums[threadIdx.x] = 1;
    for (int distance = 1; distance < 32; distance *= 2)
        if (threadIdx.x >= distance) sums[threadIdx.x] += sums[threadIdx.x - distance];
    out[threadIdx.x] = sums[31 - threadIdx.x];
}

__device__ int lanes_here()
{
    return __popcll(__ballot(1));
}

/* Lanes reach the one ballot from two calls, and in different turns of each kind of loop. */
__global__ void diverge(int *out)
{
    int seen = 0;
    for (int turn = 0; turn < 4; turn++)
        if (threadIdx.x % 4 == turn) seen += lanes_here();
    int turn = 0;
    while (turn < 4) {
        if (threadIdx.x % 4 != turn++) continue;
        seen += lanes_here();
    }
    for (;;) {
        if (turn == 8) break;
        if (threadIdx.x % 4 == turn++ % 4) seen += lanes_here();
    }
    do {
        if (turn == 12) break;
        if (threadIdx.x % 4 == turn++ % 4) seen += lanes_here();
    } while (true);
    out[threadIdx.x] = seen + 100 * lanes_here();
}

/* Aligning the frame must not move it by different amounts in different lanes. */
__global__ void aligned_frame(int *out)
{
    alignas(256) volatile int kept[2] = {0, 0};
    if (threadIdx.x % 2) kept[1] = 1;
    out[threadIdx.x] = lanes_here() + kept[0];
}

__global__ void lock(int *out)
{
    volatile int *total = out + 1;
    while (atomicCAS(out, 0, 1)) {
    }
    *total = *total + 1;
    atomicExch(out, 0);
}

__global__ void relay(int *out)
{
    volatile int *flags = out;
    if (threadIdx.x) return;
    while (blockIdx.x + 1 < gridDim.x && !flags[blockIdx.x + 1]) {
    }
    flags[blockIdx.x] = flags[blockIdx.x + 1] + 1;
}

__global__ void tally(int *out)
{
    if (threadIdx.x == 7) *(volatile int *)out = 1000;
    atomicAdd(out, 1);
}
