#include <hip/hip_runtime.h>

#include "rows.h"

/* A template's static can make a host loader keep a library, and bind later ones to it. */
template <class T> __device__ T factor(unsigned index)
{
    static const T factors[] = {FACTOR, FACTOR + 1, FACTOR * FACTOR};
    return factors[index % 3];
}

__global__ void scale(int *out)
{
    out[column()] = factor<int>(column()) * (FACTOR + int(column()));
}
