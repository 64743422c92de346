/* Work that goes round every hook ends the capture, and is not just missing from it. */
#include "base/text.h"
#include "inject/hip/runtime.h"

#include <string.h>

static _Atomic bool has_started, is_watching;

bool rp_hip_is_in_runtime(const void *address, const char *call)
{
    const char *path = rp_hip_runtime_holding(address), *first = rp_hip_runtime_path();
    if (!path || rp_same_text(path, first)) return path;
    RP_SCRATCH(scratch);
    rp_recorder_refuse(0, call,
                       rp_format(scratch,
                                 "two HIP runtimes in one process are not captured: %s and %s",
                                 first, path));
    return false;
}

/* From ROCm 5.4 the runtime tells a tracer of each call. Anything but 0 says that the call is not
 * to be traced. */
static int see_call(int domain, uint32_t id, void *data)
{
    enum { HIP_CALLS = 3 };
    (void)data;
    if (domain != HIP_CALLS || rp_recorder_is_calling) return -1;
    const char *name = RP_HIP_BOUND("hipApiName", NULL, false, const char *(*)(uint32_t))(id);
    bool is_work = strstr(name, "Launch") || strstr(name, "Memcpy") || strstr(name, "Memset");
    if (is_work && rp_hip_hook_named(name))
        rp_recorder_refuse(0, name,
                           "it was reached by a way that cannot be followed on this build of HIP, "
                           "such as RTLD_DEEPBIND or dlvsym");
    return -1;
}

/* Two threads may both register it. To wait for the other could mean waiting for the loader. */
void rp_hip_watch_for_unseen_work(void)
{
    if (is_watching || !has_started || !rp_hip_runtime_path() || !rp_recorder_is_on()) return;
    RP_HIP_REAL(hipRegisterTracerCallback, (int (*)(int, uint32_t, void *)))(see_call);
    is_watching = true;
}

/* Before this, a lookup may come from an allocator that is still setting itself up. */
__attribute__((constructor)) static void start(void)
{
    has_started = true;
    rp_hip_watch_for_unseen_work();
}
