// The scenes for the test double of HIP, which has calls that the headers lack.
#pragma once

#include "support.hpp"

template <class... Arguments> static int newer(const char *name, Arguments... arguments)
{
    return ((int (*)(Arguments...))dlsym(RTLD_DEFAULT, name))(arguments...);
}

// Those of libraries_double.c, where that is preloaded.
extern "C" {
__attribute__((weak)) int ncclCommInitRank(void **comm, int rank);
__attribute__((weak)) int ncclCommDestroy(void *comm);
__attribute__((weak)) int ncclGroupStart();
__attribute__((weak)) int ncclGroupEnd();
__attribute__((weak)) int ncclAllReduce(const int *from, int *to, size_t count, int type, int op,
                                        void *comm, hipStream_t stream);
}

static void ranks()
{
    enum { INT32 = 2, SUM = 0 };
    int rank = atoi(getenv("RANK")), *x = uploaded(100 * rank), *y = uploaded(0);
    void *comm;
    CHECK(ncclCommInitRank(&comm, rank));
    step<<<1, N>>>(x, x, 2);
    CHECK(ncclAllReduce(x, x, N, INT32, SUM, comm, nullptr));
    CHECK(ncclGroupStart());
    CHECK(ncclAllReduce(x, y, N, INT32, SUM, comm, nullptr));
    step<<<1, N>>>(x, x, 3); // it is before the collective, which waits for the group's end
    CHECK(ncclGroupEnd());
    step<<<1, N>>>(y, y, 4 + rank);
    read_back(y);
    CHECK(ncclCommDestroy(comm));
}

static int *tuned, *meanwhile;

static void try_kernels()
{
    stamp<<<1, N>>>((float *)tuned);
    std::thread([] {
        CHECK(hipMemsetD32((hipDeviceptr_t)tuned, -1, 1 << 18));
        stamp<<<1, N>>>((float *)pinned());
        CHECK(hipMemcpy(host, tuned, BYTES, hipMemcpyDeviceToHost));
    }).join();
    std::thread([] { step<<<1, N>>>(meanwhile, meanwhile, 3); }).join();
}

// The compiler tries kernels on its caller's thread and on another, while a third does real work.
static void tuning()
{
    struct Api {
        size_t others[25];
        void *(*client_compile)(void (*tune)());
    };
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    Api *api = ((Api * (*)()) dlsym(plugin, "GetPjrtApi"))();
    new_stream();
    meanwhile = uploaded(0);
    CHECK(hipMalloc(&tuned, 1 << 20));
    api->client_compile(try_kernels);
    step<<<1, N>>>(meanwhile, meanwhile, 2);
    read_back(meanwhile);
}

static void semaphore()
{
    CHECK(newer("hipImportExternalSemaphore", nullptr, nullptr));
}

// Far from any pointer, a word changes only if the application is told to.
static void uneven()
{
    const int count = 1 << 20;
    int *x = uploaded(0), *y;
    CHECK(hipMalloc(&y, count * sizeof *y));
    step<<<1, N>>>(y, x, 2);
    step<<<1, N>>>(y, x, 2);
    for (int i = 0; i < 256; i++) // with so many pointers, little is kept after each
        CHECK(hipMemset(y + 4 * i, 0, 16));
    int far = getenv("FAR") ? atoi(getenv("FAR")) : 0;
    CHECK(hipMemset2D(y, (count - N) * sizeof *y, far, 4, 1 + far));
    step<<<1, N>>>(y, x, 3);
}

extern "C" __global__ void sparse(int *y)
{
    y[1 << 19] = 1;
}

// Each turn of the loop leaves the same values, 2 MiB past the kernel's pointer.
static void steady()
{
    int *y;
    CHECK(hipMalloc(&y, 4 << 20));
    for (int turn = 0; turn < 3; turn++)
        sparse<<<1, 1>>>(y);
}

// A fill and a copy of 2 MiB each, which change nothing.
static void refilled()
{
    char *y;
    int *x = uploaded(0);
    CHECK(hipMalloc(&y, 8 << 20));
    step<<<1, N>>>(x, x, 2);
    for (int i = 0; i < 256; i++) // with so many pointers, little is kept after each
        CHECK(hipMemset(y + 16 * i, 0, 16));
    CHECK(hipMemset(y + (2 << 20), 0, 2 << 20));
    CHECK(hipMemcpy(y + (5 << 20), y + (2 << 20), 2 << 20, hipMemcpyDefault));
    step<<<1, N>>>(x, x, 2);
}

static void overwritten()
{
    int *x = uploaded(0), *y = uploaded(0);
    step<<<1, N>>>(y, x, 3);
    step<<<1, N>>>(y, x, 2);
}

static void orphan()
{
    kill(getppid(), SIGKILL);
}

static void quit()
{
    _exit(0);
}

// Each device has a thread. The second comes late, when the first is waiting for it.
static void rank_threads()
{
    auto rank = [](int device) {
        int *x;
        CHECK(hipSetDevice(device));
        CHECK(hipMalloc(&x, BYTES));
        step<<<1, N>>>(x, x, 2);
        CHECK(newer("join_collective"));
        step<<<1, N>>>(x, x, 3);
    };
    std::thread first(rank, 0);
    usleep(200000);
    rank(1);
    first.join();
}

static void unbounded()
{
    step<<<1, 512>>>(uploaded(0), nullptr, 2);
    CHECK(hipGetLastError() != hipErrorLaunchFailure);
}

static void entry_points()
{
    int *x = uploaded(0);
    step<<<1, N>>>(x, x, 2);
    for (unsigned long long flags : {0, 2}) {
        int (*fill)(void *, int, size_t);
        CHECK(newer("hipGetDriverEntryPoint", "hipMemset", &fill, flags, nullptr));
        CHECK(fill(x + flags, 7, 4));
        CHECK(!fill(x, 0, 1) != !flags);
    }
    read_back(x);
}

static void launch_from_fat_binary(int cluster)
{
    static char bytes[1 << 20];
    fread(bytes, 1, sizeof bytes, fopen(getenv("CODE_OBJECT"), "rb"));
    hipModule_t code;
    hipFunction_t kernel;
    CHECK(newer("hipModuleLoadFatBinary", &code, bytes));
    CHECK(hipModuleGetFunction(&kernel, code, "step"));
    int *x = uploaded(0), k = 3, attribute[18] = {4, 0, cluster, 1, 1};
    void *arguments[] = {&x, &x, &k};
    struct {
        unsigned grid[3], block[3], shared;
        void *stream, *attributes;
        unsigned count;
    } configuration = {{1, 1, 1}, {N, 1, 1}, 0, nullptr, attribute, 1};
    CHECK(newer("hipDrvLaunchKernelEx", &configuration, kernel, arguments, nullptr));
    read_back(x);
}

static void fat_binary()
{
    launch_from_fat_binary(1);
}

static void clusters()
{
    launch_from_fat_binary(2);
}

static void odd_graph(const char *kind)
{
    auto is = [=](const char *name) { return strcmp(kind, name) == 0; };
    hipStream_t stream = new_stream();
    int *x = uploaded(0), k = 2;
    void *arguments[] = {&x, &x, &k};
    hipGraph_t graph, clone;
    hipGraphNode_t node;
    hipGraphExec_t executable;
    size_t count = 1;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    if (is("cooperative")) {
        CHECK(hipLaunchCooperativeKernel((const void *)step, 1, N, arguments, 0, stream));
    } else if (is("box")) {
        CHECK(hipMemset3DAsync({x, 8, 8, 2}, 1, {8, 2, 2}, stream));
    } else {
        CHECK(hipMemcpyAsync(x, host, BYTES, hipMemcpyHostToDevice, stream));
    }
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphGetNodes(graph, &node, &count));
    CHECK(hipGraphClone(&clone, graph));
    if (is("changed")) CHECK(newer("hipGraphNodeSetParams", node, nullptr));
    if (is("reused")) CHECK(hipGraphDestroy(graph));
    CHECK(hipGraphInstantiate(&executable, clone, nullptr, nullptr, 0));
    CHECK(hipGraphLaunch(executable, stream));
    CHECK(hipStreamSynchronize(stream));
    read_back(x);
}
