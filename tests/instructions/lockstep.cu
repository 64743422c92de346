/* PTX for which the host keeps a warp's lanes together. */
#include "checks.h"

__device__ uint4 message;

/* The second block waits for a value that comes with its flag. */
__global__ void volatile_accesses(int *out)
{
    int failed = -1;
    unsigned value, flag = 0, active;
    if (THREAD == 0)
        asm volatile("st.volatile.global.v2.u32 [%0], {41, 1};" ::"l"(&message) : "memory");
    while (THREAD == 64 && !flag)
        asm volatile("ld.volatile.global.v2.u32 {%0, %1}, [%2];"
                     : "=r"(value), "=r"(flag)
                     : "l"(&message));
    CHECK(THREAD != 64 || value == 41);
    __syncthreads();
    if (threadIdx.x % 32 < 5) {
        asm volatile("activemask.b32 %0;" : "=r"(active));
        CHECK(active == 31);
    }
    out[THREAD] = failed;
}
