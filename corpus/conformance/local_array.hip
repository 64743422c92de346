#include <hip/hip_runtime.h>

#include "rows.h"

/* Each thread's 16 KiB must outlast a barrier. The data picks the cells, so none is optimised away.
 */
__global__ void walk(const unsigned *in, unsigned *out)
{
    unsigned cells[4096], state = in[column()];
    for (unsigned &cell : cells)
        cell = state = state * 1664525 + 1013904223;
    __syncthreads();
    for (int i = 0; i < 100; i++)
        state += cells[state >> 20]++;
    out[column()] = state;
}
