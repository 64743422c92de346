/* Running an application with the recorder inside it. */
#ifndef RP_CAPTURE_APPLICATION_H
#define RP_CAPTURE_APPLICATION_H

#include "base/arena.h"

typedef struct {
    bool given;
    uint64_t first, end;
} rp_window;

typedef struct {
    rp_strings command;
    rp_window launches;
    const char *kernels;
    uint64_t max_size;     /* or 0 */
    bool output_to_errors; /* standard output has a report to itself */
} rp_capture_options;

typedef struct {
    int status; /* as from waitpid */
    double seconds;
    rp_strings spools; /* paths, which last as long as the arena */
} rp_application;

/* Waits for its end. The spools go into a private folder in `folder`. */
rp_error *rp_application_run(rp_arena *arena, const rp_capture_options *options, const char *folder,
                             rp_application *out_application);

/* "the application exited with status 3"; NULL if it succeeded. */
const char *rp_application_failure(rp_arena *arena, const rp_application *application);

/* Whether this build can capture CUDA applications. */
bool rp_application_has_cuda(void);

#endif
