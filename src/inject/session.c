/* The capture of this process: its settings, its spools, and its end. */
#include "base/file.h"
#include "base/text.h"
#include "inject/callers.h"
#include "inject/state.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *folder, *kernels;
    uint64_t first, end, quota, started;
    bool selective;
    bool is_command; /* and no child of it, so that its exit status is the application's */
    int exit_status;
    const rp_label_hooks *labels;
    _Atomic bool on;
    rp_track tracks[RP_MOST_DEVICES];
} session;

_Thread_local bool rp_recorder_is_calling;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void rp_lock(void)
{
    pthread_mutex_lock(&lock);
}

void rp_unlock(void)
{
    for (int device = 0; device < RP_MOST_DEVICES; device++)
        rp_spool_flush(session.tracks[device].spool);
    rp_unlock_without_writing();
}

void rp_unlock_without_writing(void)
{
    pthread_mutex_unlock(&lock);
}

const rp_label_hooks *rp_labels(void)
{
    return session.labels;
}

static uint64_t number_from(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static const char *text_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strdup(text) : NULL;
}

/* No driver works in the child of a process that has used it. */
static void leave_parent(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    for (int device = 0; device < RP_MOST_DEVICES; device++) {
        rp_spool_abandon(session.tracks[device].spool);
        if (session.tracks[device].begun) session.on = false;
    }
}

static void read_settings(void)
{
    session.folder = text_from(RP_SPOOL_FOLDER_VARIABLE);
    session.kernels = text_from(RP_SPOOL_KERNELS_VARIABLE);
    session.first = number_from(RP_SPOOL_FIRST_VARIABLE, 0);
    session.end = number_from(RP_SPOOL_END_VARIABLE, UINT64_MAX);
    session.quota = number_from(RP_SPOOL_QUOTA_VARIABLE, UINT64_MAX);
    session.selective = session.kernels || getenv(RP_SPOOL_FIRST_VARIABLE);
    session.labels = dlsym(RTLD_DEFAULT, RP_LABEL_HOOKS);
    session.on = session.folder;
    pthread_atfork(NULL, NULL, leave_parent);
}

/* Other libraries' constructors call in before this one's would run. */
bool rp_recorder_is_on(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return session.on;
}

bool rp_is_selective(void)
{
    return session.selective;
}

bool rp_checks_each_launch(void)
{
    return session.kernels || (session.selective && !session.first && session.end == UINT64_MAX);
}

/* Those that choose or make the kernels, and so explain a difference between two captures. */
static int add_library(struct dl_phdr_info *object, size_t size, void *spool)
{
    static const char *const prefixes[] = {
        "libcublas",      "libcudnn",   "libcufft",  "libcusparse", "libcusolver", "libcurand",
        "libcudart",      "libnvrtc",   "libnvJit",  "librocblas",  "libhipblas",  "libMIOpen",
        "librocfft",      "librocspar", "librocsol", "librocrand",  "libhiprtc",   "libamdhip64",
        "libhsa-runtime", "libtorch_",  "libtriton", "xla_"};
    (void)size;
    for (size_t i = 0; i < RP_COUNT(prefixes); i++) {
        if (!rp_starts_with(basename(object->dlpi_name), prefixes[i])) continue;
        RP_SCRATCH(scratch);
        const char *path = object->dlpi_name;
        if (*path != '/') path = rp_path_resolve(scratch, path);
        rp_spool_add(spool, (rp_spool_record){.kind = RP_SPOOL_LIBRARY}, path, strlen(path));
    }
    return 0;
}

static void add_summary(const rp_track *track)
{
    dl_iterate_phdr(add_library, track->spool);
    rp_spool_add(track->spool, (rp_spool_record){RP_SPOOL_TUNING, .size = track->tuning_launches},
                 NULL, 0);
    const char *why = session.labels ? session.labels->failure() : NULL;
    if (why)
        rp_spool_add(track->spool, (rp_spool_record){.kind = RP_SPOOL_UNLABELLED}, why,
                     strlen(why));
}

static void close_track(rp_track *track, rp_spool_kind kind, const char *reason)
{
    if (!rp_spool_is_open(track->spool)) return;
    add_summary(track);
    rp_spool_close(track->spool, kind, reason);
}

/* For `accept`, should `record` not live to hear it. */
static void note_status(int status, void *unused)
{
    (void)unused;
    session.exit_status = status;
}

rp_track *rp_track_of(int device)
{
    rp_track *track = &session.tracks[(unsigned)device % RP_MOST_DEVICES];
    if (track->begun || !session.on) return track;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!session.started) {
        session.started = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
        session.is_command = (uint64_t)getppid() == number_from(RP_SPOOL_RECORDER_VARIABLE, 0);
        on_exit(note_status, NULL);
    }
    rp_spool_origin origin = {.device = (uint64_t)device, .started = session.started};
    snprintf(origin.family, sizeof origin.family, "%s", rp_recorder_backend.family);
    snprintf(origin.program, sizeof origin.program, "%s", program_invocation_short_name);
    track->begun = true;
    track->spool = rp_spool_create(session.folder, &origin, session.quota);
    return track;
}

void rp_track_add(int device, rp_spool_record record, const void *payload, size_t size)
{
    rp_spool_add(rp_track_of(device)->spool, record, payload, size);
}

uint64_t rp_image_index(rp_image *image)
{
    if (!image->number) {
        image->number = ++rp_track_of(image->device)->images;
        rp_track_add(image->device, (rp_spool_record){.kind = RP_SPOOL_IMAGE}, image->bytes.data,
                     image->bytes.size);
    }
    return image->number - 1;
}

bool rp_selects(int device, const char *kernel)
{
    uint64_t launch = rp_track_of(device)->launches++;
    return launch >= session.first && launch < session.end &&
           (!session.kernels || fnmatch(session.kernels, kernel, 0) == 0);
}

bool rp_is_recording(int device)
{
    const rp_track *track = rp_track_of(device);
    return rp_spool_is_open(track->spool) && (!session.selective || track->in_window);
}

bool rp_is_past_last_launch(int device)
{
    return rp_track_of(device)->launches >= session.end;
}

void rp_track_end(int device)
{
    close_track(rp_track_of(device), RP_SPOOL_END, "");
}

void rp_recorder_limit_set(int device, int limit, uint64_t value)
{
    enum { STACK = 0, HEAP = 2 };
    rp_lock();
    if (limit == STACK) rp_track_of(device)->stack_size = value;
    if (limit == HEAP) rp_track_of(device)->heap_size = value;
    rp_unlock();
}

static void close_all(rp_spool_kind kind, const char *reason)
{
    for (int device = 0; device < RP_MOST_DEVICES; device++)
        close_track(&session.tracks[device], kind, reason);
    session.on = false;
}

void rp_capture_stop(int device, const char *call, const char *why)
{
    if (!rp_recorder_is_on()) return;
    RP_SCRATCH(scratch);
    rp_lock();
    rp_track_of(RP_MAX(device, 0));
    close_all(RP_SPOOL_REFUSED, rp_format(scratch, "%s: %s", call, why));
    rp_unlock();
}

void rp_recorder_refuse(int device, const char *call, const char *why)
{
    if (!rp_called_by(RP_COLLECTIVE_LIBRARY)) rp_capture_stop(device, call, why);
}

bool rp_status_is_fault(int status)
{
    /* In both drivers. Between the last two are bad instructions and bad addresses. */
    enum { ILLEGAL_ADDRESS = 700, TIMEOUT = 702, ASSERTION = 710, BAD_STACK = 714, FAILED = 719 };
    enum { TENSOR_MEMORY_LEAK = 721 }; /* CUDA's alone */
    return status == ILLEGAL_ADDRESS || status == TIMEOUT || status == ASSERTION ||
           (status >= BAD_STACK && status <= FAILED) || status == TENSOR_MEMORY_LEAK;
}

void rp_recorder_status(int device, const char *call, int status)
{
    if (!rp_status_is_fault(status)) return;
    RP_SCRATCH(scratch);
    rp_lock();
    close_track(rp_track_of(device), RP_SPOOL_FAULTED,
                rp_format(scratch, "the GPU faulted: %s gave status %d", call, status));
    rp_unlock();
}

void rp_expect_success(int device, const char *call, int status)
{
    rp_recorder_status(device, call, status);
    if (status && rp_spool_is_open(rp_track_of(device)->spool))
        rp_capture_stop(device, call, "the memory that it uses cannot be read");
}

/* Other destructors may still use the device, so the spools stay open. */
__attribute__((destructor)) static void note_exit(void)
{
    if (!session.on) return;
    rp_lock();
    for (rp_track *track = session.tracks; track < session.tracks + RP_MOST_DEVICES; track++) {
        if (!rp_spool_is_open(track->spool)) continue;
        add_summary(track);
        rp_spool_add(track->spool, (rp_spool_record){.kind = RP_SPOOL_END}, NULL, 0);
        if (session.is_command)
            rp_spool_add(track->spool,
                         (rp_spool_record){RP_SPOOL_EXIT, .size = (uint8_t)session.exit_status},
                         NULL, 0);
    }
    rp_unlock();
}
