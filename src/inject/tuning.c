/* JAX reaches XLA through a table of functions whose layout PJRT's C API keeps stable. The one that
 * compiles is replaced by one that notes when it runs. */
#include "inject/tuning.h"

#include "base/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef void *pjrt_function(void *arguments);

/* The start of PJRT_Api. */
typedef struct {
    size_t size;
    void *extensions;
    struct {
        size_t size;
        void *extensions;
        int major, minor;
    } version;
    pjrt_function *others[20], *client_compile;
} pjrt_api;

static pjrt_function *_Atomic real_compile;
static _Atomic unsigned compilations; /* that are running */
static _Atomic uint64_t periods = 1;  /* one more begins whenever none is left */
static _Thread_local bool compiling;
static _Thread_local uint64_t tunes_in; /* that period */

static void *compile(void *arguments)
{
    compiling = true;
    compilations++;
    void *error = real_compile(arguments);
    if (--compilations == 0) periods++;
    compiling = false;
    return error;
}

/* A trial begins by filling a guard zone of megabytes with ones, and is timed behind a kernel that
 * waits for the host. */
static bool only_a_tuner_does(const rp_stream_op *op)
{
    enum { LEAST_GUARD_ZONE = 1 << 20 };
    if (op->kind == RP_STREAM_LAUNCH) return strstr(op->kernel, "DelayKernel");
    return op->kind == RP_STREAM_FILL && op->pattern == UINT32_MAX && op->width >= LEAST_GUARD_ZONE;
}

/* The compiler tunes on a pool of threads, while others go on working for the application. They
 * have no names, and so are known by what they do. */
bool rp_thread_is_tuning(const rp_stream_op *op)
{
    if (compiling || !compilations) return compiling;
    if (only_a_tuner_does(op)) tunes_in = periods;
    return tunes_in == periods;
}

/* Through a pipe, so that a table which cannot be written is no crash. */
static void replace(pjrt_function **entry, pjrt_function *own)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return;
    real_compile = *entry;
    if (write(ends[1], (void *)&own, sizeof own) != sizeof own ||
        read(ends[0], (void *)entry, sizeof own) != sizeof own)
        real_compile = (pjrt_function *)NULL;
    close(ends[0]);
    close(ends[1]);
}

static int find_plugin(struct dl_phdr_info *object, size_t size, void *out_path)
{
    (void)size;
    const char *name = basename(object->dlpi_name);
    if (!rp_starts_with(name, "xla_") || !rp_ends_with(name, "_plugin.so")) return 0;
    *(const char **)out_path = object->dlpi_name;
    return 1;
}

void rp_recorder_stream_created(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *path;
    if (real_compile || !dl_iterate_phdr(find_plugin, (void *)&path)) return;
    void *plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    pjrt_api *(*get_api)(void) =
        plugin ? __extension__(pjrt_api * (*)(void)) dlsym(plugin, "GetPjrtApi") : NULL;
    pjrt_api *api = get_api ? get_api() : NULL;
    pthread_mutex_lock(&lock);
    if (!real_compile && api && api->size >= sizeof *api && api->version.major == 0)
        replace(&api->client_compile, compile);
    pthread_mutex_unlock(&lock);
}
