// The scenes for both vendors.
#pragma once

#include "support.hpp"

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

// Builds on what it finds in two parts of a large, late allocation.
static void workspace()
{
    int *space;
    silent();
    CHECK(GPU(Malloc)((void **)&space, 1 << 20));
    for (int *part : {space + 150000, space + 50001}) {
        step<<<1, N>>>(part, part, 3);
        read_back(part);
    }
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
