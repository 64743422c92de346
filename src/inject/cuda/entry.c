/* The driver loads this library because CUDA_INJECTION64_PATH names it, and CUPTI then reports
 * every call of the driver, from whichever library it comes. */
#include "inject/cuda/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

enum { MOST_CALLS = 4096 };

static const rp_cu_handler *handlers[MOST_CALLS];
static const char *names[MOST_CALLS];

static _Thread_local rp_cu_call current;
static _Thread_local uint32_t current_id;

static void on_entry(const rp_cu_handler *handler)
{
    rp_cu_take_loaded();
    current.work = (rp_work){rp_arena_new(), current.name, .device = rp_cu_device()};
    if (handler->before) handler->before(&current);
    current.is_captured = current.work.ops.count && rp_cu_is_capturing(&current);
    if (current.work.ops.count && !current.is_captured) rp_recorder_before(&current.work);
}

/* The next node would follow the one that the stream has just made. */
static void *newest_node(CUstream stream)
{
    CUstreamCaptureStatus status;
    const CUgraphNode *nodes;
    const CUgraphEdgeData *edges;
    size_t count = 0;
    rp_cu.cuStreamGetCaptureInfo_v3(stream, &status, NULL, NULL, &nodes, &edges, &count);
    return count == 1 ? *nodes : NULL;
}

static void on_return(const rp_cu_handler *handler, int status)
{
    if (current.is_captured && !status)
        rp_graph_node_captured(&current.work, newest_node(current.work.stream));
    if (current.work.ops.count && !current.is_captured) rp_recorder_after(&current.work, status);
    if (!status && handler->after) handler->after(&current);
    if (!status && handler->refusal)
        rp_recorder_refuse(current.work.device, current.name, handler->refusal);
    rp_arena_free(current.work.arena);
    current_id = 0;
}

static void on_call(uint32_t id, const CUpti_CallbackData *data)
{
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    int status = entering ? 0 : (int)*(CUresult *)data->functionReturnValue;
    if (rp_status_is_fault(status) && id != current_id)
        rp_recorder_status(rp_cu_device(), names[id], status);
    if (!handlers[id] || (entering ? current_id || !rp_recorder_is_on() : id != current_id)) return;

    /* Otherwise the recorder's calls would spoil a graph that another stream is capturing. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = !rp_cu.cuThreadExchangeStreamCaptureMode(&mode);
    current.name = names[id];
    current.parameters = data->functionParams;
    current_id = id;
    if (entering)
        on_entry(handlers[id]);
    else
        on_return(handlers[id], status);
    if (relaxed) rp_cu.cuThreadExchangeStreamCaptureMode(&mode);
}

static void on_event(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && rp_recorder_is_on()) {
        const CUpti_ResourceData *resource = data;
        if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
            rp_cu_cubin_loaded(resource->resourceDescriptor, resource->context);
        if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
            rp_cu_cubin_unloading(resource->resourceDescriptor, resource->context);
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < MOST_CALLS && !rp_recorder_is_calling) {
        rp_recorder_is_calling = true;
        on_call(id, data);
        rp_recorder_is_calling = false;
    }
    errno = saved_errno;
}

/* The application's own, if it has one, since a process can have only one. */
static void *open_cupti(void)
{
    static const char *const sonames[] = {"libcupti.so.13", "libcupti.so.12"};
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};
    RP_SCRATCH(scratch);
    const char *root = getenv("CUDA_PATH");
    void *library = NULL;
    for (size_t i = 0; !library && i < RP_COUNT(sonames); i++)
        library = dlopen(sonames[i], RTLD_NOW | RTLD_NOLOAD);
    for (size_t i = 0; !library && i < RP_COUNT(sonames); i++) {
        library = dlopen(sonames[i], RTLD_NOW);
        for (size_t k = 0; !library && k < RP_COUNT(folders); k++)
            library =
                dlopen(rp_format(scratch, "%s/%s/%s", root && *root ? root : "/usr/local/cuda",
                                 folders[k], sonames[i]),
                       RTLD_NOW);
    }
    return library;
}

#define CUPTI(name) (__extension__(__typeof__(name) *) dlsym(cupti, #name))

/* Gives why it cannot, or NULL. */
static const char *subscribe(void)
{
    void *cupti = open_cupti();
    if (!cupti) return "no libcupti.so.13 or .12 on the loader's path or under CUDA_PATH";
    for (uint32_t id = 1; id < MOST_CALLS; id++) {
        if (CUPTI(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, id, &names[id])) continue;
        if (names[id]) handlers[id] = rp_cu_find_handler(names[id]);
    }
    CUpti_SubscriberHandle subscriber;
    CUptiResult status = CUPTI(cuptiSubscribe)(&subscriber, on_event, NULL);
    if (!status) status = CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    if (!status) status = CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE);
    const char *reason = "it does not start";
    CUPTI(cuptiGetResultString)(status, &reason);
    return status ? reason : NULL;
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    static bool started;
    if (started || !rp_recorder_is_on()) return 1;
    started = true;
    const char *missing = rp_cu_bind(), *failure = missing ? NULL : subscribe();
    if (missing) rp_recorder_refuse(0, missing, "capture needs a driver for CUDA 12.4 or later");
    if (failure) rp_recorder_refuse(0, "CUPTI", failure);
    return 1;
}
