// What the scenes share: one spelling for both vendors, the kernels, and their data.
#pragma once

#ifdef __NVCC__
#include <cooperative_groups.h>
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#define push_range nvtxRangePushA
#define pop_range nvtxRangePop
#define GPU(name) cuda##name
#define DRIVER(name) cu##name
#define allocate_pinned cudaHostAlloc
typedef CUdeviceptr Address;
#else
#include <hip/hip_runtime.h>
#define push_range ((int (*)(const char *))dlsym(RTLD_DEFAULT, "roctxRangePushA"))
#define pop_range ((int (*)())dlsym(RTLD_DEFAULT, "roctxRangePop"))
#define GPU(name) hip##name
#define DRIVER(name) hip##name
#define allocate_pinned hipHostMalloc
typedef void *Address;
#endif

#include "../../../src/inject/labels/labels.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

#define CHECK(call)                                                                                \
    if (int status = (call)) exit((fprintf(stderr, "%s: %d\n", #call, status), 9))

enum { N = 64, BYTES = N * sizeof(int) };

struct Link {
    int weight;
    int *values;
};

__device__ int total[N];
__constant__ int factor;

// runtime_double.c has the same kernels in C.
extern "C" {
__global__ void step(int *y, const int *x, int k)
{
    y[threadIdx.x] = x[threadIdx.x] * k + 1;
}

__global__ void gather(int *y, const Link *links, Link last)
{
    int i = threadIdx.x;
    total[i] += links[0].values[i] * links[0].weight + links[1].values[i] * factor;
    y[i] = total[i] + last.values[i] * last.weight;
}

__global__ void stamp(float *y)
{
    y[threadIdx.x] = 1 + (clock64() >> 4) % 4096 * 0x1p-22f;
}

__global__ void mean(float *y)
{
    *y = 2.5f;
}
}

static int host[N];

static int *uploaded(int first)
{
    int *x;
    for (int i = 0; i < N; i++)
        host[i] = first + i;
    CHECK(GPU(Malloc)((void **)&x, BYTES));
    CHECK(GPU(Memcpy)(x, host, BYTES, GPU(MemcpyHostToDevice)));
    return x;
}

static void show(const int *values)
{
    printf("%d %d\n", values[0], values[N - 1]);
    fflush(stdout);
}

static void read_back(const void *y)
{
    CHECK(GPU(Memcpy)(host, y, BYTES, GPU(MemcpyDeviceToHost)));
    show(host);
}

static GPU(Stream_t) new_stream()
{
    GPU(Stream_t) stream;
    CHECK(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
    return stream;
}

static int *pinned()
{
    int *memory;
    CHECK(allocate_pinned((void **)&memory, BYTES, 0));
    for (int i = 0; i < N; i++)
        memory[i] = i;
    return memory;
}
