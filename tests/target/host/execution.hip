/* Kernels for test_execution.c. */
#define RANK ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define BLOCK ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
#define THREADS (blockDim.x * blockDim.y * blockDim.z)

__device__ int counter = 40;

__global__ void number(int *out)
{
    out[BLOCK * THREADS + RANK] += BLOCK * THREADS + RANK + 1;
}

/* The first threads return before any barrier, and the others turn their ranks round. */
__global__ void mirror(int *out)
{
    extern __shared__ int ranks[];
    if (RANK < 7) return;
    ranks[RANK] = RANK;
    int others = __syncthreads_count(RANK % 2);
    out[BLOCK * THREADS + RANK] = ranks[THREADS + 6 - RANK] + 1000 * others;
}

__global__ void waves(int *out)
{
    __shared__ int total;
    if (threadIdx.x < warpSize) {
        int sum = threadIdx.x;
        for (int distance = warpSize / 2; distance; distance /= 2)
            sum += __shfl_xor_sync(~0ull, sum, distance);
        if (threadIdx.x == 3) total = sum;
    }
    __syncthreads();
    out[threadIdx.x] = total;
}

__global__ void tickets(int *out)
{
    out[1 + BLOCK * THREADS + RANK] = atomicAdd(out, 1);
}

__global__ void wait_for_last_thread(int *out)
{
    if (threadIdx.x == blockDim.x - 1) atomicExch(&out[blockIdx.x], 1);
    while (!(threadIdx.x % 2 ? atomicAdd(&out[blockIdx.x], 0) : __ldcg(&out[blockIdx.x]))) {
    }
}

__global__ void wait_for_all_blocks(int *out)
{
    if (threadIdx.x == 0) {
        atomicAdd(out, 1);
        while (atomicAdd(out, 0) < gridDim.x) {
        }
        out[1 + blockIdx.x] = 1;
    }
    __syncthreads();
}

template <int Count> __global__ void local_array(int *out)
{
    int values[Count];
    for (int i = 0; i < Count; i += 1 + out[8])
        values[i] = i + threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = values[Count - 1 - out[8]];
}

__global__ void count(int *out)
{
    static int calls;
    *out = ++counter + 100 * ++calls;
}

__global__ void give_up(int *out)
{
    if (blockIdx.x >= 700 && threadIdx.x == 5) __trap();
    if (*out) __syncthreads();
}

__global__ void half_a_shuffle(int *out)
{
    if (threadIdx.x < 16) *out = __shfl_sync(0xffffffff, 1, 0);
    __syncthreads();
}

__global__ void unwritten(int *out)
{
    __shared__ int never;
    *out = never;
}

__global__ void last_wins(int *out)
{
    *out = 100 * blockIdx.x + threadIdx.x;
}

/* For `ref`, which must stop each of these. */
__global__ void gather(int *out, const int *index)
{
    out[0] += out[blockIdx.x == 2 && threadIdx.x == 9 ? *index : 0];
}

__global__ void scatter_shared(int *out, const int *index)
{
    __shared__ int first[1024], second[1024];
    first[int(threadIdx.x) + *index] = second[threadIdx.x] = 1;
    __syncthreads();
    *out = first[1] + second[1];
}

__global__ void copy_bytes(int *out, const int *size)
{
    memset(out, 1, *size);
}

__global__ void two_barriers(int *out)
{
    if (threadIdx.x < 16) __syncthreads();
    __syncthreads();
    *out = 1;
}
