/* JAX reaches XLA through a table of functions whose layout PJRT's C API keeps stable. The one that
 * compiles is replaced by one that notes when it runs. */
#include "inject/tuning.h"

#include "base/text.h"
#include "inject/recorder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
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
static _Thread_local bool compiling;

static void *compile(void *arguments)
{
    compiling = true;
    compilations++;
    void *error = real_compile(arguments);
    compilations--;
    compiling = false;
    return error;
}

/* Other threads go on copying and launching for the application meanwhile. The compiler has a pool
 * of its own, whose name says so. */
bool rp_thread_is_tuning(void)
{
    char name[16] = {0};
    if (compiling || !compilations) return compiling;
    prctl(PR_GET_NAME, name);
    return strstr(name, "compile");
}

/* Through a pipe, so that a table which cannot be written is no crash. */
static void replace(pjrt_function **entry, pjrt_function *own)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return;
    real_compile = *entry;
    if (write(ends[1], (void *)&own, sizeof own) != sizeof own ||
        read(ends[0], (void *)entry, sizeof own) != sizeof own)
        real_compile = NULL;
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
