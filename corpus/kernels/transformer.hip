#include "block_reduce.h"

#include <hip/hip_bf16.h>

// Activations and weights are bf16; arithmetic is in float. Row kernels take 64 threads a row.
using bf16 = __hip_bfloat16;
constexpr int row_threads = 64;

__global__ void layer_norm(const bf16 *in, bf16 *out)
{
    const int i = blockIdx.x * row_threads + threadIdx.x;
    const float value = __bfloat162float(in[i]);
    const float centred = value - block_reduce<row_threads>(value, add()) / row_threads;
    const float variance = block_reduce<row_threads>(centred * centred, add()) / row_threads;
    out[i] = __float2bfloat16(centred * rsqrtf(variance + 1e-5f));
}

// out = activation(in weights) + residual, with a thread for each element of out.
template <bool Gelu>
__global__ void linear(const bf16 *in, const bf16 *weights, const bf16 *residual, bf16 *out, int k)
{
    const int n = gridDim.x * blockDim.x, column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += __bfloat162float(in[row * k + i]) * __bfloat162float(weights[i * n + column]);
    if (Gelu) sum = 0.5f * sum * (1 + tanhf(0.7978846f * (sum + 0.044715f * sum * sum * sum)));
    if (residual) sum += __bfloat162float(residual[row * n + column]);
    out[row * n + column] = __float2bfloat16(sum);
}

// Causal attention over at most 64 tokens: a block for each query and head.
__global__ void attention(const bf16 *qkv, bf16 *out, int head_size)
{
    __shared__ float weight[row_threads];
    const int query = blockIdx.x, t = threadIdx.x, width = gridDim.y * head_size;
    const bf16 *head = qkv + blockIdx.y * head_size;
    float score = -1e30f;
    if (t <= query) {
        score = 0;
        for (int i = 0; i < head_size; i++)
            score += __bfloat162float(head[query * 3 * width + i]) *
                     __bfloat162float(head[(t * 3 + 1) * width + i]);
        score /= sqrtf(float(head_size));
    }
    const float share = expf(score - block_reduce<row_threads>(score, larger()));
    weight[t] = share / block_reduce<row_threads>(share, add());
    __syncthreads();
    if (t >= head_size) return;
    float sum = 0;
    for (int key = 0; key <= query; key++)
        sum += weight[key] * __bfloat162float(head[(key * 3 + 2) * width + t]);
    out[query * width + blockIdx.y * head_size + t] = __float2bfloat16(sum);
}
