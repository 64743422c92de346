// A kernel that goes wrong in the way that a macro names, as a faulty compiler might make it.
#include <hip/hip_runtime.h>

__global__ void prepare(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += 1;
}

__global__ void scale(const float *x, float *y, float factor, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef ONE_PAST_THE_END
    if (i == n) y[i] = 0;
#endif
#ifdef ONE_BEFORE_THE_START
    if (i == n) y[i - n - 1] += x[i - n - 1];
#endif
#ifdef UNWRITTEN_TAIL
    n -= 24;
#endif
    if (i >= n) return;
    float value = x[i] * factor;
#ifdef ONE_WRONG
    if (i == 40) value = -value;
#endif
#ifdef A_NAN
    if (i == 41) value = __int_as_float(0x7fc00000);
#endif
#ifdef ZEROS
    value = 0;
#endif
#ifdef LAST_BIT
    if (i == 42) value = __int_as_float(__float_as_int(value) ^ 1);
#endif
#ifdef UNSTEADY // names a source of noise
    if (i < 64)
        value = __int_as_float(__float_as_int(value) ^ (UNSTEADY() * 2654435761u >> 20 & 1));
#endif
#ifdef SEGMENTATION_FAULT
    *(float *)(size_t)(8 + 4 * i) = value;
#endif
#ifdef ENDLESS_LOOP
    while (*(volatile const float *)x > 0)
        ;
#endif
#ifdef SLOW
    for (int turn = 0; i == 0 && turn < 20000000; turn++)
        value = x[0] * factor + 0 * value;
#endif
#ifdef COMPILE_ERROR
    value += undeclared;
#endif
    y[i] = value;
}
