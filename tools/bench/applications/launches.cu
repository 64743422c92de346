// launches LAUNCHES MIB: uploads that much, launches a small kernel that often in a bare loop, and
// prints its process's number and the loop's seconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <unistd.h>
#include <vector>

#define CHECK(call)                                                                                \
    if (int status = (call)) exit((fprintf(stderr, "%s: %d\n", #call, status), 1))

enum { THREADS = 256, WORDS_A_MIB = 1 << 18 };

__global__ void mix(unsigned *y, const unsigned *x, unsigned number)
{
    y[threadIdx.x] = y[threadIdx.x] * 31 + x[threadIdx.x] + number;
}

int main(int, char **argv)
{
    unsigned launches = atoi(argv[1]), mib = atoi(argv[2]), *x, *y;
    std::vector<unsigned> data(WORDS_A_MIB * size_t(mib));
    unsigned state = 1;
    for (unsigned &word : data)
        word = (state = state * 1664525 + 1013904223) >> 4;
    CHECK(cudaMalloc(&x, data.size() * sizeof *x));
    CHECK(cudaMalloc(&y, THREADS * sizeof *y));
    CHECK(cudaMemcpy(x, data.data(), data.size() * sizeof *x, cudaMemcpyDefault));
    CHECK(cudaMemset(y, 0, THREADS * sizeof *y));
    cudaFunction_t kernel;
    CHECK(cudaGetFuncBySymbol(&kernel, (const void *)mix));
    CHECK(cudaDeviceSynchronize());

    auto started = std::chrono::steady_clock::now();
    for (unsigned number = 0; number < launches; number++) {
        void *arguments[] = {&y, &x, &number};
        CHECK(cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, nullptr, arguments, nullptr));
    }
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    CHECK(cudaMemcpy(data.data(), y, THREADS * sizeof *y, cudaMemcpyDefault));
    printf("%d %f\n", getpid(), seconds.count());
}
