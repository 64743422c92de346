/* As races.cu, for kernels whose lanes are kept together. They run at 32 lanes and at 64. */
#define KERNEL(name) __global__ void name(int *data, const int *bug)

KERNEL(wave_reduction)
{
    __shared__ volatile int sums[256];
    sums[threadIdx.x] = threadIdx.x + 1;
    __syncthreads();
    for (unsigned half = *bug ? 128 : warpSize / 2; half; half /= 2)
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    if (threadIdx.x == 0) *data = sums[0];
}

KERNEL(one_store_of_many_lanes)
{
    __shared__ volatile int winner;
    for (unsigned turn = 0; turn < 2; turn++)
        if (threadIdx.x == turn || *bug) winner = threadIdx.x + 1;
}

KERNEL(read_before_shuffle)
{
    __shared__ int tile[64];
    int sum = 0;
    for (int turn = 1; turn < 3; turn++) {
        tile[threadIdx.x] = turn;
        if (*bug) __shfl_xor(sum, 1);
        if (!*bug) __syncthreads();
        sum += tile[63 - threadIdx.x];
        sum += __shfl_xor(sum, 1);
    }
    data[threadIdx.x] = sum;
}

KERNEL(flag_and_data)
{
    volatile int *flag = data;
    if (blockIdx.x == 0) {
        data[1] = 7;
        if (!*bug) __threadfence();
        *flag = 1;
        return;
    }
    int seen;
    do {
        seen = *flag;
    } while (!seen);
    data[2] = data[1];
    *flag = 0;
}

KERNEL(volatile_sum)
{
    volatile int *total = data + (*bug ? 0 : blockIdx.x);
    *total += 1;
}

/* Reading a flag that others set is what volatile is for. */
KERNEL(early_exit)
{
    volatile int *found = data;
    for (int i = 0; i < 4; i++) {
        if (*bug ? +*data : +*found) return;
        if (blockIdx.x == 1 && i == 2) *found = 1;
    }
}

KERNEL(volatile_results)
{
    volatile int *results = data + 1;
    results[blockIdx.x] = 1;
    if (!*bug) __threadfence();
    if (atomicAdd(data, 1) != gridDim.x - 1) return;
    for (unsigned block = 0; block < gridDim.x; block++)
        data[100] += results[block];
}

/* Only the read that decides when the loop ends is a flag's. */
KERNEL(data_in_a_loop)
{
    __shared__ volatile int is_ready, values[2];
    if (threadIdx.x == 0) is_ready = values[0] = values[1] = 0;
    __syncthreads();
    if (threadIdx.x == 127) {
        values[*bug] = 7;
        is_ready = 1;
    }
    if (threadIdx.x) return;
    for (int seen = 0; !seen;) {
        seen = is_ready;
        *data = values[1];
    }
}

__device__ int element(volatile int *values, int index)
{
    return values[index];
}

/* The last loop counts its turns, so it waits for nothing. */
KERNEL(ways_to_wait)
{
    __shared__ volatile int flags[5];
    if (threadIdx.x < 5) flags[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x == 63)
        for (int i = 0; i < 5; i++)
            flags[i] = 1;
    if (threadIdx.x) return;
    while (0 >= flags[0]) {
    }
    for (;;)
        if (flags[1] >= 1) break;
    for (int seen = 0; !seen;)
        seen |= flags[2];
    for (int seen = 0; seen < 1;)
        seen += flags[3];
    for (int i = 4; i < 4 + *bug; i++)
        *data = element(flags, i);
}

struct Pair {
    int a, b, c;
};

__device__ Pair swapped(Pair x)
{
    return {x.b, x.a, x.c};
}

KERNEL(struct_by_value)
{
    Pair *pairs = reinterpret_cast<Pair *>(data);
    pairs[threadIdx.x] = swapped({int(threadIdx.x), 1, 2});
    if (!*bug) __syncthreads();
    pairs[64] = swapped(pairs[0]);
}
