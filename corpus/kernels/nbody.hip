#include <hip/hip_runtime.h>

// A body is x, y, z and mass. Blocks have 64 threads, and n is a multiple of that.
__global__ void accelerate(const float4 *bodies, float4 *accelerations, int n, float softening)
{
    __shared__ float4 tile[64];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 self = bodies[i];
    float4 sum = make_float4(0, 0, 0, 0);
    for (int start = 0; start < n; start += 64) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            const float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
            const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
            const float pull = tile[j].w * inverse * inverse * inverse;
            sum.x += pull * dx;
            sum.y += pull * dy;
            sum.z += pull * dz;
            sum.w -= tile[j].w * inverse;
        }
        __syncthreads();
    }
    accelerations[i] = sum;
}
