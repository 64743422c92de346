#include <hip/hip_runtime.h>

// One exchange of stage `stage`, whose runs have 2^(stage + 1) keys.
__global__ void exchange(int *keys, unsigned stage, unsigned pass)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ (1u << (stage - pass));
    if (partner < i) return;
    const int a = keys[i], b = keys[partner];
    const bool ascending = !(i & (2u << stage));
    keys[i] = ascending ? min(a, b) : max(a, b);
    keys[partner] = ascending ? max(a, b) : min(a, b);
}
