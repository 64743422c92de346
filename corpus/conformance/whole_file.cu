// A complete CUDA application. Only its kernel is run.
#include <cuda_runtime.h>

#include <cstdio>
#include <iostream>
#include <vector>

#include "rows.h"

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (cudaError_t status = (call)) {                                                         \
            std::cerr << cudaGetErrorString(status) << std::endl;                                  \
            return 1;                                                                              \
        }                                                                                          \
    } while (0)

__host__ __device__ inline int collatz_steps(unsigned long long n)
{
    int steps = 0;
    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

__global__ void __launch_bounds__(128)
    count_steps(const unsigned *__restrict__ start, int *steps, int n)
{
    for (int i = column(); i < n; i += gridDim.x * blockDim.x)
        steps[i] = collatz_steps(start[i]);
}

int main()
{
    const int n = 1001;
    std::vector<unsigned> start(n, 27);
    std::vector<int> steps(n);
    unsigned *device_start;
    int *device_steps;
    CHECK(cudaMalloc(&device_start, n * sizeof(unsigned)));
    CHECK(cudaMalloc(&device_steps, n * sizeof(int)));
    CHECK(cudaMemcpy(device_start, start.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice));
    count_steps<<<3, 128>>>(device_start, device_steps, n);
    CHECK(cudaMemcpy(steps.data(), device_steps, n * sizeof(int), cudaMemcpyDeviceToHost));
    std::printf("%d\n", steps[0]);
    return steps[0] != collatz_steps(27);
}
