/* From ROCm 5.4 the runtime tells a tracer of each call. So a launch that went round every hook
 * ends the capture, and is not just missing from it. */
#include "inject/hip/runtime.h"

#include <pthread.h>
#include <string.h>

/* Anything but 0 tells the runtime that the call is not to be traced. */
static int see_call(int domain, uint32_t id, void *data)
{
    enum { HIP_CALLS = 3 };
    (void)data;
    if (domain != HIP_CALLS || rp_recorder_is_calling) return -1;
    const char *name = RP_HIP_BOUND("hipApiName", NULL, const char *(*)(uint32_t))(id);
    if (strstr(name, "Launch") && rp_hip_hook_named(name))
        rp_recorder_refuse(0, name,
                           "it was reached by a way that cannot be followed on this build of HIP, "
                           "such as RTLD_DEEPBIND or dlvsym");
    return -1;
}

static void register_tracer(void)
{
    RP_HIP_REAL(hipRegisterTracerCallback, (int (*)(int, uint32_t, void *)))(see_call);
}

void rp_hip_watch_for_unseen_launches(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_tracer);
}
