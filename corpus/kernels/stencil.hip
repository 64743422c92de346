#include <hip/hip_runtime.h>

struct field {
    int width, height, depth;
    const float *values;

    // The field is periodic.
    __device__ float at(int x, int y, int z) const
    {
        return values[((z + depth) % depth * height + (y + height) % height) * width +
                      (x + width) % width];
    }
};

// Of the centre, and of the neighbours along x, y and z.
__constant__ float weights[4];

__global__ void diffuse(field in, float *out)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= in.width || y >= in.height || z >= in.depth) return;
    out[(z * in.height + y) * in.width + x] =
        weights[0] * in.at(x, y, z) + weights[1] * (in.at(x - 1, y, z) + in.at(x + 1, y, z)) +
        weights[2] * (in.at(x, y - 1, z) + in.at(x, y + 1, z)) +
        weights[3] * (in.at(x, y, z - 1) + in.at(x, y, z + 1));
}
