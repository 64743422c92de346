/* Running an application with the recorder inside it. */
#ifndef RP_CAPTURE_APPLICATION_H
#define RP_CAPTURE_APPLICATION_H

#include "capture/folder.h"

typedef struct {
    bool given;
    uint64_t first, end;
} rp_window;

typedef struct {
    rp_strings command;
    rp_window launches;
    const char *kernels;
    uint64_t max_size; /* or 0 */
    bool without_calls;
    bool output_to_errors; /* standard output has a report to itself */
} rp_capture_options;

/* Waits for its end, and notes that in the folder, where it has written its spools. */
rp_error *rp_application_run(const rp_capture_options *options, rp_capture_folder *folder);

/* "the application exited with status 3"; NULL if it succeeded. */
const char *rp_application_failure(rp_arena *arena, rp_application_exit exit);

/* Whether this build can capture CUDA applications. */
bool rp_application_has_cuda(void);

#endif
