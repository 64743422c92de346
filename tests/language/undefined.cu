/* Kernels for test_undefined.py. Each reads values that are not defined, which matter only if `bug`
 * is set. `x` is positive, and `scratch` has no init. */
struct Padded {
    char tag;
    float value;
};

__device__ float harmless(const float *x, const float *scratch)
{
    __shared__ Padded first[32], second[32];
    first[threadIdx.x].tag = 1;
    first[threadIdx.x].value = x[threadIdx.x];
    memcpy(&second[threadIdx.x], &first[threadIdx.x], sizeof(Padded));
    const float unused = scratch[threadIdx.x];
    return x[0] < 0 ? unused : second[threadIdx.x].value;
}

__global__ void k(const float *x, float *scratch, float *other, float *y, int bug)
{
    __shared__ float tile[32];
    const int t = threadIdx.x;
    float value = harmless(x, scratch);
    float largest;
    float sums[2];
    if (bug != 1) tile[t] = 1;
    if (bug != 2) other[t] = 9;
    if (bug != 3) largest = 0;
    for (int i = 0; i < (bug == 4 ? 1 : 2); i++)
        sums[i] = 1;
    value += 0 * tile[t];
    value = fminf(value, other[t]);
    value = fmaxf(value, largest);
    value += 0 * sums[t % 2];
    if (t < 16) {
        const float below = __shfl_down_sync(0xffff, value, 8);
        if (t < 8 || bug == 5) value = fmaxf(value, below);
    }
    union {
        float real;
        int whole;
    } either;
    float is_low = t < 4, after_comparison;
    int counts[2];
    if (bug != 7) either.real = 1;
    if (bug != 8) after_comparison = is_low;
    if (bug != 9 || t) counts[*x > 0] = 0;
    value += 0 * either.real + 0 * after_comparison + (counts[*x > 0] < 0);
    y[t] = fmaxf(value, __shfl_xor_sync(~0u, value, bug == 6 ? 32 : 16));
}
