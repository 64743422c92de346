// An ordinary application to capture, for hipcc and nvcc. Its arguments name the scenes to play.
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

#include "../../src/inject/labels/labels.h"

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

static void chain()
{
    int *x = uploaded(0);
    for (int k = 2; k < 6; k++)
        step<<<1, N>>>(x, x, k);
    read_back(x);
    CHECK(GPU(Free)(x));
}

static void pointers()
{
    int *y = uploaded(0), three = 3;
    Link links[2] = {}, *table;
    links[0].weight = 2;
    links[0].values = uploaded(10);
    CHECK(GPU(GetSymbolAddress)((void **)&links[1].values, total));
    CHECK(GPU(MemcpyToSymbol)(total, host, BYTES));
    CHECK(GPU(MemcpyToSymbol)(factor, &three, sizeof three));
    CHECK(GPU(Malloc)((void **)&table, sizeof links));
    CHECK(GPU(Memcpy)(table, links, sizeof links, GPU(MemcpyDefault)));
    for (int i = 0; i < 2; i++)
        gather<<<1, N>>>(y, table, links[1 - i]);
    read_back(y);
    CHECK(GPU(MemcpyFromSymbol)(host, total, BYTES));
    show(host);
    CHECK(GPU(Memcpy)(links, table, sizeof links, GPU(MemcpyDefault)));
}

// Also reads back memory that nobody wrote, where other data has been.
static void copies()
{
    int *x = uploaded(5), *y;
    CHECK(GPU(Free)(uploaded(77)));
    CHECK(GPU(Malloc)((void **)&y, BYTES));
    CHECK(GPU(Memset)(y, 1, 16));
    CHECK(GPU(Memcpy)(y + 4, x, 16, GPU(MemcpyDeviceToDevice)));
    CHECK(GPU(Memcpy2D)(y + 8, 32, host, 12, 8, 3, GPU(MemcpyHostToDevice)));
    CHECK(GPU(Memset2D)(y + 40, 16, 2, 4, 2));
    step<<<1, 4>>>(y, y, 2);
    read_back(y);
}

static void streams()
{
    std::thread threads[4];
    int *results[4];
    for (int t = 0; t < 4; t++)
        threads[t] = std::thread([t, &results] {
            GPU(Stream_t) stream = new_stream();
            int *staging = results[t] = pinned(), *x;
            CHECK(GPU(MallocAsync)((void **)&x, BYTES, stream));
            for (int round = 0; round < 3; round++) {
                CHECK(GPU(MemcpyAsync)(x, staging, BYTES, GPU(MemcpyHostToDevice), stream));
                step<<<1, N, 0, stream>>>(x, x, t + 2);
                CHECK(GPU(MemcpyAsync)(staging, x, BYTES, GPU(MemcpyDeviceToHost), stream));
            }
            CHECK(GPU(FreeAsync)(x, stream));
            CHECK(GPU(StreamSynchronize)(stream));
        });
    for (int t = 0; t < 4; t++)
        threads[t].join(), show(results[t]);
}

// No call moves this memory.
static void share(int *memory)
{
    for (int round = 0; round < 2; round++) {
        memory[0] = 100 + round;
        step<<<1, N>>>(memory, memory, 2);
        CHECK(GPU(DeviceSynchronize)());
        show(memory);
    }
}

static void mapped()
{
    share(pinned());
}

static void managed()
{
    int *memory;
    CHECK(GPU(MallocManaged)((void **)&memory, BYTES, GPU(MemAttachGlobal)));
    memset(memory, 0, BYTES);
    share(memory);
}

static void graph()
{
    GPU(Stream_t) stream = new_stream();
    int *x = uploaded(0), *staging = pinned();
    GPU(Graph_t) graphs[2];
    GPU(GraphExec_t) executable;
    for (int i = 0; i < 2; i++) {
        CHECK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
        CHECK(GPU(MemcpyAsync)(x, staging, BYTES, GPU(MemcpyHostToDevice), stream));
        step<<<1, N, 0, stream>>>(x, x, 2);
        step<<<1, N, 0, stream>>>(x, x, 3 + i);
        CHECK(GPU(MemcpyAsync)(staging, x, BYTES, GPU(MemcpyDeviceToHost), stream));
        CHECK(GPU(StreamEndCapture)(stream, &graphs[i]));
    }
    CHECK(GPU(GraphInstantiate)(&executable, graphs[0], nullptr, nullptr, 0));
    for (int round = 0; round < 3; round++) {
        GPU(GraphNode_t) node;
        GPU(GraphExecUpdateResult) result;
        if (round == 2) CHECK(GPU(GraphExecUpdate)(executable, graphs[1], &node, &result));
        CHECK(GPU(GraphLaunch)(executable, stream));
        CHECK(GPU(StreamSynchronize)(stream));
        show(staging);
    }
}

#define LABELS(name) ((decltype(&name))dlsym(RTLD_DEFAULT, #name))

// A test double of a framework's operator, with one input and perhaps an output of 4 by 16.
struct Operator {
    rp_label *label;
    const int *result;

    Operator(const char *name, const int *x, const int *y) : result(y)
    {
        label = LABELS(reprise_label_begin)(name, RP_LABEL_OPERATOR, false);
        describe("self", false, x);
    }

    ~Operator()
    {
        if (result) describe("result", true, result);
        LABELS(reprise_label_end)(label, true);
    }

    void describe(const char *name, bool is_output, const int *data)
    {
        static const int64_t shape[] = {4, 16}, strides[] = {16, 1};
        rp_label_tensor tensor = {"i32", (uintptr_t)data, 2, shape, strides};
        LABELS(reprise_label_tensor)(label, name, is_output, &tensor);
    }
};

static void labelled()
{
    GPU(Stream_t) stream = new_stream();
    int *x = uploaded(0), *y = uploaded(0);
    push_range("model");
    for (int k = 3; k < 5; k++) {
        push_range(k == 3 ? "first" : "second");
        {
            Operator call("demo::twice", x, y);
            step<<<1, N, 0, stream>>>(y, x, 2);
            step<<<1, N, 0, stream>>>(y, y, k);
        }
        pop_range();
        std::swap(x, y);
    }
    pop_range();

    GPU(Graph_t) graph;
    GPU(GraphExec_t) executable;
    CHECK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
    push_range("captured");
    {
        Operator call("demo::once", x, x);
        step<<<1, N, 0, stream>>>(x, x, 7);
    }
    pop_range();
    CHECK(GPU(StreamEndCapture)(stream, &graph));
    CHECK(GPU(GraphInstantiate)(&executable, graph, nullptr, nullptr, 0));
    push_range("launching");
    for (int round = 0; round < 2; round++)
        CHECK(GPU(GraphLaunch)(executable, stream));
    pop_range();
    CHECK(GPU(StreamSynchronize)(stream));
    Operator call("demo::read", x, nullptr);
    read_back(x);
}

// Two pages side by side, and work across their seam.
static void pages()
{
    const size_t page = 2 << 20;
#ifdef __NVCC__
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
#else
    hipMemGenericAllocationHandle_t handle;
    hipMemAllocationProp properties = {};
    properties.type = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
#endif
    int *x = uploaded(3);
    Address base;
    CHECK(DRIVER(MemAddressReserve)(&base, 2 * page, 0, 0, 0));
    for (int i = 0; i < 2; i++) {
        CHECK(DRIVER(MemCreate)(&handle, page, &properties, 0));
        CHECK(DRIVER(MemMap)((Address)((char *)base + i * page), page, 0, handle, 0));
    }
    CHECK(DRIVER(MemSetAccess)(base, 2 * page, &access, 1));
    int *y = (int *)((char *)base + page) - N / 2;
    step<<<1, N>>>(y, x, 7);
    read_back(y);
    CHECK(DRIVER(MemUnmap)(base, page));
}

// As frameworks do it: tensors are parts of one large allocation, and so is one that varies.
static void pool()
{
    static int data[1 << 20];
    const int apart = 1 << 16;
    for (int &value : data)
        value = rand() % (1 << 20);
    int *x;
    CHECK(GPU(Malloc)((void **)&x, sizeof data));
    CHECK(GPU(Memcpy)(x, data, sizeof data, GPU(MemcpyHostToDevice)));
    stamp<<<1, N>>>((float *)x + 9 * apart);
    for (int k = 2; k < 6; k++, x += apart)
        step<<<1, N>>>(x + apart, x, k);
    read_back(x);
}

static void peers()
{
    int *x = uploaded(0);
    step<<<1, N>>>(x, x, 2);
    CHECK(GPU(SetDevice)(1));
    int *y = uploaded(0);
    CHECK(GPU(MemcpyPeer)(y, 1, x, 0, BYTES));
    step<<<1, N>>>(y, y, 3);
    read_back(y);
}

static void trespass()
{
    int *x = uploaded(0);
    CHECK(GPU(SetDevice)(1));
    step<<<1, N>>>(x, x, 2);
}

static void varying()
{
    int *y = uploaded(0);
    stamp<<<1, N>>>((float *)y);
    CHECK(GPU(Memcpy)(host, y, BYTES, GPU(MemcpyDeviceToHost)));
}

static void loss()
{
    int *y = uploaded(0);
    mean<<<1, 1>>>((float *)y);
    CHECK(GPU(Memcpy)(host, y, sizeof(float), GPU(MemcpyDeviceToHost)));
}

static void silent()
{
    int *x = uploaded(0);
    step<<<1, N>>>(x, x, 2);
    CHECK(GPU(DeviceSynchronize)());
}

static void fault()
{
    step<<<1, N>>>(nullptr, nullptr, 2);
    CHECK(GPU(DeviceSynchronize)());
}

// Too many steps for a replay to wait for each.
static void many()
{
    int *x = uploaded(0);
    for (int i = 0; i < 300; i++)
        step<<<1, N>>>(x, x, i == 200 ? 7 : 1);
    read_back(x);
}

static void reset()
{
    silent();
    CHECK(GPU(DeviceReset)());
}

// Weights that no launch changes, in more pieces than one.
static void weights()
{
    static int data[3 << 20];
    for (int &value : data)
        value = rand();
    int *x, *y = uploaded(0);
    CHECK(GPU(Malloc)((void **)&x, sizeof data));
    CHECK(GPU(Memcpy)(x, data, sizeof data, GPU(MemcpyHostToDevice)));
    for (int k = 2; k < 5; k++)
        step<<<1, N>>>(y, x + (k - 2) * (1 << 20), k);
    read_back(y);
}

static void exported()
{
    GPU(IpcMemHandle_t) handle;
    CHECK(GPU(IpcGetMemHandle)(&handle, uploaded(0)));
}

extern "C" __global__ void allocating(int *y)
{
    void *memory = malloc(64 << 20);
    *y = memory ? 1 : 2;
}

#if !defined(__NVCC__) && HIP_VERSION < 50300000
// That runtime lacks it, and its test double does not.
extern "C" __attribute__((weak)) hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
#endif

// The default heap has 8 MiB. This one has room for what one run takes and never frees.
static void heap()
{
#ifdef __NVCC__
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 100 << 20));
#else
    CHECK(hipDeviceSetLimit(hipLimitMallocHeapSize, 100 << 20));
#endif
    int *y = uploaded(0);
    allocating<<<1, 1>>>(y);
    read_back(y);
}

static void killed()
{
    raise(SIGKILL);
}

static void waiting()
{
    puts("waiting");
    fflush(stdout);
    pause();
}

// A launch that the driver turns down is no step.
static void rejected()
{
    step<<<1, 4096>>>(uploaded(0), nullptr, 2);
    printf("%s\n", GPU(GetLastError)() ? "turned down" : "launched");
}

#ifdef __NVCC__
__global__ void ranks(int *y, int whole_grid)
{
    auto grid = cooperative_groups::this_grid();
    if (whole_grid) grid.sync();
    y[grid.thread_rank()] += cooperative_groups::this_cluster().num_blocks();
}

static void attributes()
{
    int *y = uploaded(0);
    int whole_grid = 1;
    void *arguments[] = {&y, &whole_grid};
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {4, N / 4, 0, nullptr, &cluster, 1};
    CHECK(cudaLaunchKernelEx(&config, ranks, y, 0));
    CHECK(cudaLaunchCooperativeKernel(ranks, 4, N / 4, arguments));
    read_back(y);
}

// Its memory goes with it.
static void context()
{
    CUcontext own;
    CHECK(cuInit(0));
#if CUDA_VERSION >= 13000
    CHECK(cuCtxCreate(&own, nullptr, 0, 0));
#else
    CHECK(cuCtxCreate(&own, 0, 0));
#endif
    silent();
    CHECK(cuCtxDestroy(own));
}

static void green()
{
    CUdevResource whole;
    CUdevResourceDesc description;
    CUgreenCtx part;
    CHECK(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevResourceGenerateDesc(&description, &whole, 1));
    CHECK(cuGreenCtxCreate(&part, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
}

static void device_graph()
{
    cudaStream_t stream = new_stream();
    int *x = uploaded(0);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step<<<1, N, 0, stream>>>(x, x, 2);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch));
}
#else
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

// The scenes from here on are for the test double, which has calls that the headers lack.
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
#endif

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
#define SCENE(name)                                                                                \
    if (strcmp(argv[i], #name) == 0) name()
        SCENE(chain);
        SCENE(pointers);
        SCENE(copies);
        SCENE(streams);
        SCENE(mapped);
        SCENE(managed);
        SCENE(graph);
        SCENE(labelled);
        SCENE(pages);
        SCENE(pool);
        SCENE(peers);
        SCENE(trespass);
        SCENE(varying);
        SCENE(loss);
        SCENE(silent);
        SCENE(fault);
        SCENE(many);
        SCENE(reset);
        SCENE(weights);
        SCENE(exported);
        SCENE(heap);
        SCENE(killed);
        SCENE(waiting);
        SCENE(rejected);
#ifdef __NVCC__
        SCENE(attributes);
        SCENE(context);
        SCENE(green);
        SCENE(device_graph);
#else
        SCENE(module);
        SCENE(tall);
        SCENE(scalar);
        SCENE(heap_pointer);
        SCENE(heap_pointer_in_struct);
        SCENE(unseen_memory);
        SCENE(ranks);
        SCENE(tuning);
        SCENE(semaphore);
        SCENE(uneven);
        SCENE(steady);
        SCENE(refilled);
        SCENE(overwritten);
        SCENE(orphan);
        SCENE(quit);
        SCENE(rank_threads);
        SCENE(unbounded);
        SCENE(entry_points);
        SCENE(fat_binary);
        SCENE(clusters);
        if (strncmp(argv[i], "graph:", 6) == 0) odd_graph(argv[i] + 6);
#endif
    }
}
