// The scenes for HIP alone.
#pragma once

#include "support.hpp"

static void module()
{
    hipModule_t code;
    hipFunction_t kernel;
    struct {
        int *y, *x, k;
    } arguments = {uploaded(0), uploaded(4), 5};
    size_t size = 20;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &size, HIP_LAUNCH_PARAM_END};
    CHECK(hipModuleLoad(&code, getenv("CODE_OBJECT")));
    CHECK(hipModuleGetFunction(&kernel, code, "step"));
    CHECK(hipModuleLaunchKernel(kernel, 1, 1, 1, N, 1, 1, 0, nullptr, nullptr, extra));
    read_back(arguments.y);
}

// More blocks in y than hipModuleLaunchKernel takes.
static void tall()
{
    int *x = uploaded(0), *y = uploaded(0);
    step<<<dim3(1, 70000), 1>>>(y, x, 2);
    read_back(y);
}

// As PyTorch reads a scalar.
static void scalar()
{
    int *x = uploaded(0);
    step<<<1, N>>>(x, x, 2);
    hipDeviceProp_t device;
    CHECK(hipGetDeviceProperties(&device, 0));
    CHECK(hipDeviceSynchronize());
    if (device.isLargeBar)
        show(x);
    else
        read_back(x);
}

// These two need a device that reaches all of the host's memory.
static void heap_pointer()
{
    int *y = uploaded(0);
    step<<<1, N>>>(y, (int *)calloc(N, sizeof(int)), 2);
    read_back(y);
}

static void heap_pointer_in_struct()
{
    int *y = uploaded(0), *values = (int *)malloc(BYTES);
    Link links[2] = {{1, y}, {1, y}}, *table;
    memcpy(values, host, BYTES);
    CHECK(hipMalloc(&table, sizeof links));
    CHECK(hipMemcpy(table, links, sizeof links, hipMemcpyDefault));
    gather<<<1, N>>>(y, table, Link{2, values});
    read_back(y);
}

// The host can read this memory, which is the device's all the same.
static void unseen_memory()
{
    auto look_up = (decltype(&dlsym))dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
    Dl_info runtime;
    dladdr(dlsym(RTLD_DEFAULT, "hipInit"), &runtime);
    void *library = dlopen(runtime.dli_fname, RTLD_LAZY), *x;
    CHECK(((int (*)(void **, size_t))look_up(library, "hipMalloc"))(&x, BYTES));
    read_back(x);
}
