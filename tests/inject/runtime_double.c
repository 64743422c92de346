/* A test double of the HIP runtime, checked against the real headers. It is no GPU: its memory is
 * the host's, and it runs the kernels of scenes/, known by name, as C. Work on a stream
 * waits until the stream is waited for.
 *
 * DOUBLE_ADDRESSES: "none" cannot map memory at chosen addresses; "taken" never finds them free;
 * "taken:FILE" finds them taken twice, and counts the tries in FILE; "queue" crashes if they
 * are reserved before the default stream has been used.
 * DOUBLE_XNACK lets it say that kernels reach all of the host's memory, as they always do.
 * DOUBLE_WRONG makes `step` add 2, not 1: with "1" always, else where its factor is among the
 * digits; with DOUBLE_SHY, not right after a fingerprint. DOUBLE_ARCHITECTURE replaces gfx90a, and
 * DOUBLE_VERSION the runtime's number. DOUBLE_PAIR gives it two devices.
 * DOUBLE_TROUBLE is "fault" or "hang", for `step` with a factor of 7; with DOUBLE_SHY, only if the
 * launch before it was not waited for. DOUBLE_SECONDS is what a launch adds to the next wait.
 * DOUBLE_FLIP flips a bit of what `step` with a factor of 4 writes, once in so many launches.
 * DOUBLE_STAMPS is a file that counts the launches of `stamp` over all processes. */
#define __HIP_PLATFORM_AMD__
#include "kernels/fingerprint.h"
#include "kernels/gather.h"
#include "kernels/page_check.h"
#include "kernels/sha256.h"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
typedef hipDeviceProp_tR0000 old_properties;
hipError_t hipGetDeviceProperties(old_properties *properties, int device);
#else
typedef hipDeviceProp_t old_properties;
#endif

#if HIP_VERSION_MAJOR >= 7
#define CONST_FROM_7 const
#else
#define CONST_FROM_7
#endif

enum { N = 64, MOST = 64, BOUND = 256 /* of every kernel's blocks */ };

typedef struct {
    int weight, *values;
} chain_link;

typedef struct {
    int total[N], factor;
} variables;

typedef struct ihipModuleSymbol_t {
    const void *stub;
    char name[64];
    variables *variables;
} kernel;

typedef struct hipGraphNode {
    hipGraphNodeType type;
    void *to;
    const void *from;
    size_t size;
    int value;
    const kernel *kernel;
    hipKernelNodeParams launch;
    uint64_t arguments[3][2];
    void *pointers[3];
    struct hipGraphNode *after;
} node;

/* A stream's waiting work, or a graph. */
typedef struct ihipStream_t {
    node nodes[MOST];
    size_t count;
    struct ihipStream_t *capture;
    node *last;
} queue;

static _Thread_local hipError_t last_error;
static _Thread_local int current_device;
static hipError_t fault;
static variables own_variables;
static kernel symbols[MOST];
static size_t symbol_count;

static hipError_t fail(hipError_t status)
{
    return last_error = status;
}

static const size_t *sizes_of(const kernel *it)
{
    static const size_t step[] = {8, 8, 4}, gather[] = {8, 8, 16}, one_pointer[] = {8, 0, 0};
    return !strcmp(it->name, "step") ? step : !strcmp(it->name, "gather") ? gather : one_pointer;
}

static bool just_watched;
static size_t heap_size = 8 << 20;

static bool is_wrong(int k)
{
    const char *which = getenv("DOUBLE_WRONG");
    if (just_watched && getenv("DOUBLE_SHY")) return false;
    return which && (!strcmp(which, "1") || (k > 0 && k < 10 && strchr(which, '0' + k)));
}

static float setting(const char *name, float usual)
{
    const char *text = getenv(name);
    return text ? strtof(text, NULL) : usual;
}

/* In place of the GPU's clock: new for each launch, and the same in each run of a test. */
static uint32_t next_stamp(void)
{
    const char *path = getenv("DOUBLE_STAMPS");
    FILE *stamps = path ? fopen(path, "a") : NULL;
    if (!stamps) abort();
    fputc('.', stamps);
    uint32_t count = (uint32_t)ftell(stamps);
    fclose(stamps);
    return count * 2654435761U;
}

/* The work of the default stream is done at once, but waits for it take their time. */
static double seconds_queued, seconds_waited;
static unsigned unawaited;

/* In place of a collective: a device that has joined is busy until the other has. */
static _Atomic bool joined[2];

hipError_t join_collective(void);
hipError_t join_collective(void)
{
    joined[current_device] = true;
    return hipSuccess;
}

static hipError_t wait_until(double seconds)
{
    while (joined[current_device] && !joined[!current_device])
        usleep(1000);
    if (seconds > seconds_waited) usleep((useconds_t)((seconds - seconds_waited) * 1e6));
    if (seconds > seconds_waited) seconds_waited = seconds;
    unawaited = 0;
    return fault;
}

static void make_trouble(void)
{
    const char *trouble = getenv("DOUBLE_TROUBLE");
    if (!trouble || (getenv("DOUBLE_SHY") && !unawaited)) return;
    if (!strcmp(trouble, "fault")) fault = hipErrorIllegalAddress;
    if (!strcmp(trouble, "hang")) seconds_queued += 4000;
}

static void run_kernel(const node *it)
{
    const char *name = it->kernel->name;
    variables *own = it->kernel->variables;
    int *y = (int *)it->arguments[0][0], *x = (int *)it->arguments[1][0], k;
    const chain_link *links = (const chain_link *)x;
    chain_link last;
    memcpy(&k, it->arguments[2], sizeof k);
    memcpy(&last, it->arguments[2], sizeof last);
    long now = !strcmp(name, "stamp") ? next_stamp() : 0;
    if (!strcmp(name, "step") && k == 7) make_trouble();
    seconds_queued += setting("DOUBLE_SECONDS", 0);
    unawaited++;
    if (!y) fault = hipErrorIllegalAddress;
    for (unsigned i = 0; y && i < it->launch.blockDim.x; i++) {
        if (!strcmp(name, "step")) y[i] = x[i] * k + (is_wrong(k) ? 2 : 1);
        if (!strcmp(name, "stamp"))
            ((float *)y)[i] = setting("DOUBLE_STAMP_FACTOR", 1) *
                              (1 + (float)((now + 61L * i) % 4093) * 0x1p-22F);
        if (!strcmp(name, "stamp") && i == 0)
            *(float *)y += setting("DOUBLE_FIRST_STAMP_SPREAD", 0) * (float)(now % 97) / 97 +
                           setting("DOUBLE_FIRST_STAMP_ERROR", 0);
        if (!strcmp(name, "sparse") && i == 0) y[1 << 19] = is_wrong(2) ? 2 : 1;
        if (!strcmp(name, "allocating")) *y = heap_size > 64 << 20 ? 1 : 2;
        if (!strcmp(name, "mean")) *(float *)y = 2.5F + setting("DOUBLE_LOSS_ULP", 0) * 0x1p-22F;
        if (strcmp(name, "gather") != 0) continue;
        own->total[i] += links[0].values[i] * links[0].weight + links[1].values[i] * own->factor;
        y[i] = own->total[i] + last.values[i] * last.weight;
    }
    static unsigned launches;
    if (y && k == 4 && getenv("DOUBLE_FLIP") &&
        ++launches % (unsigned)setting("DOUBLE_FLIP", 0) == 0)
        y[9] ^= 1 << 17;
    just_watched = false;
}

/* Those of reprise itself, from the same source as on a GPU. */
static void run_own_kernel(const char *name, unsigned blocks, void **pointers)
{
    if (!strcmp(name, "reprise_check_pages")) {
        rp_page_check_run(pointers[0]);
        return;
    }
    if (!strcmp(name, "reprise_gather")) {
        for (unsigned i = 0; i < blocks; i++)
            rp_gather_one(pointers[0], i, *(unsigned char **)pointers[1]);
        return;
    }
    just_watched = !strcmp(name, "reprise_fingerprint");
    for (unsigned page = 0; just_watched && page < blocks; page++)
        (*(uint64_t **)pointers[1])[page] = rp_page_part(pointers[0], page, 0, 1);
    for (unsigned i = 0; !just_watched && i < *(unsigned *)pointers[1]; i++)
        rp_sha_run(*(rp_sha_job **)pointers[0] + i);
}

static void run(const node *it)
{
    if (it->type == hipGraphNodeTypeKernel) run_kernel(it);
    if (it->type == hipGraphNodeTypeMemcpy) memmove(it->to, it->from, it->size);
    if (it->type == hipGraphNodeTypeMemset) memset(it->to, it->value, it->size);
}

static hipError_t submit(hipStream_t stream, node it)
{
    if (!stream) {
        run(&it);
        return hipSuccess;
    }
    queue *list = stream->capture ? stream->capture : stream;
    it.after = list->last;
    list->last = &list->nodes[list->count++];
    *list->last = it;
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    for (size_t i = 0; stream && i < stream->count; i++)
        run(&stream->nodes[i]);
    if (stream) stream->count = 0;
    return fault;
}

static hipError_t launch(const kernel *it, dim3 block, void **pointers, void **extra,
                         hipStream_t stream)
{
    if (!it || block.x > 1024 || (!pointers && !extra)) return fail(hipErrorInvalidConfiguration);
    if (block.x > BOUND) return fail(hipErrorLaunchFailure);
    node added = {hipGraphNodeTypeKernel, .kernel = it,
                  .launch = {.blockDim = block, .gridDim = {1, 1, 1}, .func = (void *)it->stub}};
    for (size_t i = 0; i < 3 && sizes_of(it)[i]; i++)
        memcpy(added.arguments[i], pointers ? pointers[i] : (char *)extra[1] + 8 * i,
               sizes_of(it)[i]);
    return submit(stream, added);
}

static const kernel *registered(const void *stub)
{
    for (size_t i = 0; i < symbol_count; i++)
        if (symbols[i].stub == stub) return &symbols[i];
    return NULL;
}

static kernel *name_symbol(kernel *it, const void *stub, const char *name, variables *own)
{
    *it = (kernel){stub, .variables = own};
    snprintf(it->name, sizeof it->name, "%s", name);
    return it;
}

static void *variable_named(variables *own, const char *name, size_t *out_size)
{
    *out_size = !strcmp(name, "total") ? sizeof own->total : sizeof own->factor;
    return !strcmp(name, "total")    ? (void *)own->total
           : !strcmp(name, "factor") ? &own->factor
                                     : NULL;
}

static char *variable_of(const void *symbol)
{
    size_t size;
    return variable_named(&own_variables, registered(symbol)->name, &size);
}

static struct {
    char *start;
    size_t size;
} device_memory[4096];
static _Atomic size_t allocations;

/* Full of another process's leftovers. */
static hipError_t allocate(void **out, size_t size, bool on_device)
{
    *out = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*out == MAP_FAILED) return fail(hipErrorOutOfMemory);
    memset(*out, 0x80 | getpid(), size);
    size_t at = on_device ? allocations++ : SIZE_MAX;
    if (at < 4096) device_memory[at].start = *out, device_memory[at].size = size;
    return hipSuccess;
}

/* The type comes first, under a name that has changed. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *out, const void *address)
{
    memset(out, 0, sizeof *out);
    for (size_t i = 0; i < allocations && i < 4096; i++)
        if ((uintptr_t)address - (uintptr_t)device_memory[i].start < device_memory[i].size)
            *(int *)out = hipMemoryTypeDevice;
    return hipSuccess;
}

static bool has_queue;

static bool finds_addresses_taken(void)
{
    const char *mode = getenv("DOUBLE_ADDRESSES");
    if (!mode || strncmp(mode, "taken", 5) != 0) return false;
    FILE *tries = mode[5] ? fopen(mode + 6, "a") : NULL;
    bool taken = !tries || ftell(tries) < 2;
    if (tries) fputc('.', tries), fclose(tries);
    return taken;
}

hipError_t hipMemAddressReserve(void **out, size_t size, size_t alignment, void *address,
                                unsigned long long flags)
{
    const char *mode = getenv("DOUBLE_ADDRESSES");
    if (mode && !strcmp(mode, "queue") && !has_queue) abort();
    *out = mmap(finds_addresses_taken() ? NULL : address, size, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return hipSuccess;
}

hipError_t hipMemSetAccess(void *address, size_t size, const hipMemAccessDesc *access, size_t count)
{
    const char *mode = getenv("DOUBLE_ADDRESSES");
    if (mode && !strcmp(mode, "none")) return fail(hipErrorInvalidValue);
    mprotect(address, size, PROT_READ | PROT_WRITE);
    memset(address, 0x80 | getpid(), size);
    return hipSuccess;
}

#define PROPERTIES(name, type)                                                                     \
    hipError_t name(__typeof__(type) *properties, int device)                                      \
    {                                                                                              \
        const char *architecture = getenv("DOUBLE_ARCHITECTURE");                                  \
        snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",                    \
                 architecture ? architecture : "gfx90a:sramecc+:xnack-");                          \
        properties->isLargeBar = setting("ROC_ENABLE_LARGE_BAR", 1) != 0;                          \
        return hipSuccess;                                                                         \
    }
PROPERTIES(hipGetDeviceProperties, old_properties)
#if HIP_VERSION_MAJOR >= 6
PROPERTIES(hipGetDevicePropertiesR0600, hipDeviceProp_tR0600)
#endif

/* It is told of hipModuleLaunchKernel, as 0, and of hipMemcpy. */
static int (*tracer)(int domain, uint32_t id, void *data);

/* As a real runtime does, it looks in its own library. */
static hipError_t find_function(const char *name, void **out)
{
    Dl_info self;
    dladdr(&tracer, &self);
    *out = dlsym(dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
    return *out ? hipSuccess : fail(hipErrorInvalidValue);
}

hipError_t hipModuleLoadData(hipModule_t *out, const void *image)
{
    variables *own = calloc(1, sizeof *own);
    *out = (hipModule_t)own;
    return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)
{
    /* Last first, so that only the dependencies give the order. */
    queue *list = (queue *)graph;
    *count = list->count;
    for (size_t i = 0; nodes && i < list->count; i++)
        nodes[i] = &list->nodes[list->count - 1 - i];
    return hipSuccess;
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t it, hipKernelNodeParams *out)
{
    for (size_t i = 0; i < 3; i++)
        it->pointers[i] = it->arguments[i];
    *out = it->launch;
    out->kernelParams = it->pointers;
    return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream)
{
    const queue *list = (const queue *)executable;
    for (size_t i = 0; i < list->count; i++)
        submit(stream, list->nodes[i]);
    return hipSuccess;
}

static _Thread_local struct {
    dim3 grid, block;
    hipStream_t stream;
} configuration;

/* The rest are one statement each. */
/* clang-format off */
#define CALL(name, parameters, statement) hipError_t name parameters { statement; return hipSuccess; }
#define COPY(to_, from_, size_) (node){.type = hipGraphNodeTypeMemcpy, .to = (to_), .from = (from_), .size = (size_)}
#define FILL(to_, value_, size_) (node){.type = hipGraphNodeTypeMemset, .to = (to_), .size = (size_), .value = (value_)}
typedef unsigned long long flags_t;

CALL(hipInit, (unsigned flags), )
/* An application gets that of the headers, whose structs it uses. */
CALL(hipRuntimeGetVersion, (int *out), const char *version = getenv("DOUBLE_VERSION");
     *out = version ? atoi(version) : symbols->stub ? HIP_VERSION : 60000000)
CALL(hipGetDeviceCount, (int *out), *out = getenv("DOUBLE_PAIR") ? 2 : 1)
CALL(hipDeviceGet, (hipDevice_t *out, int ordinal), *out = ordinal)
CALL(hipGetDevice, (int *out), *out = current_device)
CALL(hipSetDevice, (int device), current_device = device)
CALL(hipDeviceGetName, (char *out, int size, hipDevice_t device), snprintf(out, size, "a test double"))
CALL(hipDeviceGetAttribute, (int *out, hipDeviceAttribute_t which, int device),
     *out = which == hipDeviceAttributePageableMemoryAccess ? getenv("DOUBLE_XNACK") != NULL :
            which == hipDeviceAttributeMaxSharedMemoryPerBlock ? 64 << 10 : 64)
CALL(hipDeviceSynchronize, (void), return wait_until(seconds_queued))
CALL(hipDeviceReset, (void), )
CALL(hipPeekAtLastError, (void), return last_error)
CALL(hipGetLastError, (void), hipError_t was = last_error; last_error = hipSuccess; return was)
const char *hipGetErrorName(hipError_t status) { return "an error of the double"; }

CALL(hipMalloc, (void **out, size_t size), return allocate(out, size, true))
CALL(hipMallocAsync, (void **out, size_t size, hipStream_t stream), return allocate(out, size, true))
CALL(hipMallocManaged, (void **out, size_t size, unsigned flags), return allocate(out, size, false))
CALL(hipHostMalloc, (void **out, size_t size, unsigned flags), return allocate(out, size, false))
CALL(hipMemGetInfo, (size_t *out_unused, size_t *out_total), *out_unused = *out_total = (size_t)6 << 30)
hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value);
CALL(hipDeviceSetLimit, (enum hipLimit_t limit, size_t value), if (limit == hipLimitMallocHeapSize) heap_size = value)
CALL(hipFree, (void *memory), )
CALL(hipFreeAsync, (void *memory, hipStream_t stream), )
CALL(hipHostFree, (void *memory), )
CALL(hipMemAddressFree, (void *address, size_t size), munmap(address, size))
CALL(hipMemCreate, (hipMemGenericAllocationHandle_t *out, size_t size, const hipMemAllocationProp *properties, flags_t flags),
     static char *next; *out = (void *)++next)
CALL(hipMemRelease, (hipMemGenericAllocationHandle_t handle), )
CALL(hipMemMap, (void *address, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle, flags_t flags), )
CALL(hipMemUnmap, (void *address, size_t size), mprotect(address, size, PROT_NONE))
CALL(hipIpcGetMemHandle, (hipIpcMemHandle_t *out, void *memory), )

CALL(hipMemcpy, (void *to, const void *from, size_t size, hipMemcpyKind kind),
     if (tracer) tracer(3, 1, NULL);
     memmove(to, from, size); return fault)
CALL(hipMemcpyHtoD, (void *to, CONST_FROM_7 void *from, size_t size), memmove(to, from, size))
CALL(hipMemcpyDtoH, (void *to, void *from, size_t size), memmove(to, from, size))
CALL(hipMemcpyDtoD, (void *to, void *from, size_t size), memmove(to, from, size))
CALL(hipMemcpyPeer, (void *to, int target, const void *from, int source, size_t size), memmove(to, from, size))
CALL(hipMemcpyAsync, (void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream), submit(stream, COPY(to, from, size)))
CALL(hipImportExternalSemaphore, (hipExternalSemaphore_t *out, const hipExternalSemaphoreHandleDesc *handle), )
CALL(hipMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t pitch, size_t size, size_t rows, hipMemcpyKind kind),
     while (rows--) memmove((char *)to + rows * to_pitch, (const char *)from + rows * pitch, size))
CALL(hipMemset, (void *to, int value, size_t size), memset(to, value, size))
CALL(hipMemsetD8, (void *to, unsigned char value, size_t size), memset(to, value, size))
CALL(hipMemsetD32, (void *to, int value, size_t count), while (count--) ((int *)to)[count] = value)
CALL(hipMemsetAsync, (void *to, int value, size_t size, hipStream_t stream), submit(stream, FILL(to, value, size)))
CALL(hipMemset2D, (void *to, size_t pitch, int value, size_t size, size_t rows), while (rows--) memset((char *)to + rows * pitch, value, size))
CALL(hipGetSymbolAddress, (void **out, const void *symbol), *out = variable_of(symbol))
CALL(hipMemcpyToSymbol, (const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind), memcpy(variable_of(symbol) + offset, from, size))
CALL(hipMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind), memcpy(to, variable_of(symbol) + offset, size))

CALL(hipStreamCreateWithFlags, (hipStream_t *out, unsigned flags), *out = calloc(1, sizeof(queue)))
CALL(hipEventCreateWithFlags, (hipEvent_t *out, unsigned flags), double *time = calloc(1, sizeof *time); *out = (void *)time)
CALL(hipEventDestroy, (hipEvent_t event), free(event))
CALL(hipEventRecord, (hipEvent_t event, hipStream_t stream), has_queue = true; *(double *)event = seconds_queued)
CALL(hipEventSynchronize, (hipEvent_t event), return wait_until(*(double *)event))
CALL(hipEventElapsedTime, (float *out, hipEvent_t start, hipEvent_t stop), *out = 0.1F)

CALL(hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode), stream->capture = calloc(1, sizeof(queue)))
CALL(hipStreamEndCapture, (hipStream_t stream, hipGraph_t *out), *out = (hipGraph_t)stream->capture; stream->capture = NULL)
CALL(hipStreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus *out), *out = stream != hipStreamPerThread && stream->capture != NULL)
CALL(hipStreamGetCaptureInfo_v2, (hipStream_t stream, hipStreamCaptureStatus *status, flags_t *id, hipGraph_t *graph, const hipGraphNode_t **last, size_t *count),
     *last = &stream->capture->last; *count = 1)
CALL(hipGraphCreate, (hipGraph_t *out, unsigned flags), *out = NULL)
/* A clone lies where its original did, as a node may once another is destroyed. */
CALL(hipGraphClone, (hipGraph_t *out, hipGraph_t graph), *out = graph)
CALL(hipGraphDestroy, (hipGraph_t graph), )
CALL(hipGraphAddEmptyNode, (hipGraphNode_t *out, hipGraph_t graph, const hipGraphNode_t *after, size_t count),
     static node empty = {.type = hipGraphNodeTypeEmpty}; *out = &empty)
CALL(hipGraphNodeGetType, (hipGraphNode_t it, hipGraphNodeType *out), *out = it->type)
CALL(hipGraphNodeGetDependencies, (hipGraphNode_t it, hipGraphNode_t *out, size_t *count), *count = it->after != NULL; if (out) *out = it->after)
CALL(hipGraphInstantiate, (hipGraphExec_t *out, hipGraph_t graph, hipGraphNode_t *bad, char *log, size_t size),
     *out = memcpy(malloc(sizeof(queue)), graph, sizeof(queue)))
CALL(hipGraphExecUpdate, (hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *bad, hipGraphExecUpdateResult *result),
     memcpy(executable, graph, sizeof(queue)))

__attribute__((weak)) void load_the_rest(void); /* in packed_code_double.c */
CALL(hipFuncGetAttributes, (struct hipFuncAttributes *out, const void *stub), if (load_the_rest) load_the_rest())
CALL(hipModuleLoad, (hipModule_t *out, const char *path), return hipModuleLoadData(out, NULL))
CALL(hipModuleUnload, (hipModule_t module), free(module); symbol_count = 0)
CALL(hipModuleGetFunction, (hipFunction_t *out, hipModule_t module, const char *name),
     static kernel own[4]; *out = name_symbol(strstr(name, "reprise_") ? &own[strstr(name, "check") ? 3 : strstr(name, "gather") ? 2 : !strstr(name, "sha")] : &symbols[symbol_count++], NULL, name, (variables *)module))
CALL(hipModuleGetGlobal, (void **out, size_t *size, hipModule_t module, const char *name),
     *out = variable_named((variables *)module, name, size); if (!*out) return fail(hipErrorNotFound))
CALL(hipModuleLaunchKernel, (hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, hipStream_t stream, void **pointers, void **extra),
     if (tracer) tracer(3, 0, NULL);
     if (gy > 65536 || gz > 65536) return fail(hipErrorInvalidValue);
     if (function && strstr(function->name, "reprise_")) run_own_kernel(function->name, gx, pointers);
     else return launch(function, (dim3){bx, by, bz}, pointers, extra, stream))
CALL(hipLaunchKernel, (const void *stub, dim3 grid, dim3 block, void **pointers, size_t shared, hipStream_t stream),
     return launch(registered(stub), block, pointers, NULL, stream))
CALL(hipLaunchCooperativeKernel, (const void *stub, dim3 grid, dim3 block, void **pointers, unsigned shared, hipStream_t stream),
     return launch(registered(stub), block, pointers, NULL, stream))
CALL(hipMemset3DAsync, (hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream),
     submit(stream, FILL(to.ptr, value, extent.width * extent.height * extent.depth)))
CALL(__hipPushCallConfiguration, (dim3 grid, dim3 block, size_t shared, hipStream_t stream),
     configuration.grid = grid; configuration.block = block; configuration.stream = stream)
CALL(__hipPopCallConfiguration, (dim3 *grid, dim3 *block, size_t *shared, hipStream_t *stream),
     *grid = configuration.grid; *block = configuration.block; *shared = 0; *stream = configuration.stream)

/* The headers do not declare these for C. */
#define UNDECLARED(result, name, parameters, statement) result name parameters; result name parameters { statement; }
UNDECLARED(void *, __hipRegisterFatBinary, (void *binary), return binary)
UNDECLARED(void, __hipUnregisterFatBinary, (void *binary), )
UNDECLARED(void, __hipRegisterFunction, (void *binary, void *stub, char *function, char *name), name_symbol(&symbols[symbol_count++], stub, name, &own_variables))
UNDECLARED(void, __hipRegisterVar, (void *binary, void *stub, char *host, char *name), name_symbol(&symbols[symbol_count++], stub, name, &own_variables))

UNDECLARED(void, hipRegisterTracerCallback, (int (*function)(int, uint32_t, void *)), tracer = function)
const char *hipApiName(uint32_t id) { return id ? "hipMemcpy" : "hipModuleLaunchKernel"; }
UNDECLARED(int, hipExtModuleLaunchKernel, (hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned bx, unsigned by, unsigned bz, size_t shared, hipStream_t stream, void **pointers, void **extra),
           return x % bx || y % by || z % bz ? fail(hipErrorInvalidValue) : launch(function, (dim3){bx, by, bz}, pointers, extra, stream))

/* Calls that only later headers declare, with types of their own. Only the fill's own twin turns down a value of 0, which tells them apart. */
#define LATER(name, parameters, statement) int later_##name parameters __asm__(#name); int later_##name parameters { statement; }
LATER(hipModuleLoadFatBinary, (hipModule_t *out, const void *image), return hipModuleLoadData(out, image))
LATER(hipGraphNodeSetParams, (hipGraphNode_t it, void *parameters), return 0)
LATER(hipDrvLaunchKernelEx, (void *settings, hipFunction_t function, void **pointers, void **extra),
      return launch(function, (dim3){N, 1, 1}, pointers, extra, NULL))
hipError_t hipMemset_spt(void *to, int value, size_t size) { return value ? hipMemset(to, value, size) : hipErrorInvalidValue; }
LATER(hipGetDriverEntryPoint, (const char *name, void **out, flags_t per_thread, void *outcome),
      *out = __extension__(void *)(per_thread ? hipMemset_spt : hipMemset); return 0)
LATER(hipGetProcAddress, (const char *name, void **out), return find_function(name, out))

/* A compiler for the one kernel that a replay compiles, which is known by name too. */
UNDECLARED(int, hiprtcVersion, (int *major, int *minor), *major = *minor = 0; return 0)
UNDECLARED(int, hiprtcGetCodeSize, (void *program, size_t *out), *out = 1; return 0)
#define IDLE(name) UNDECLARED(int, name, (void), return 0)
IDLE(hiprtcCreateProgram) IDLE(hiprtcDestroyProgram) IDLE(hiprtcAddNameExpression) IDLE(hiprtcCompileProgram)
IDLE(hiprtcGetProgramLogSize) IDLE(hiprtcGetProgramLog) IDLE(hiprtcGetLoweredName) IDLE(hiprtcGetCode)
    /* clang-format on */
