/* What `diff` and `bisect` add to a result. format/result.schema.json explains each member. */
#ifndef RP_RESULT_FINDING_H
#define RP_RESULT_FINDING_H

#include "result/calls.h"
#include "result/verdict.h"

typedef enum { RP_FOUND_NOTHING, RP_FOUND_FAULT, RP_FOUND_CHANGE } rp_found;

/* Why a step gives other bits. Users know it as `cause`. */
typedef enum {
    RP_DIAGNOSIS_NONE,
    RP_DIAGNOSIS_FMA,
    RP_DIAGNOSIS_FLUSH_TO_ZERO,
    RP_DIAGNOSIS_FAST_MATH,
    RP_DIAGNOSIS_WAVE_SIZE,
    RP_DIAGNOSIS_UNINITIALISED,
    RP_DIAGNOSIS_ORDER,
    RP_DIAGNOSIS_COMPILER,
    RP_DIAGNOSIS_LIBRARY,
    RP_DIAGNOSIS_DRIVER,
    RP_DIAGNOSIS_UNKNOWN,
} rp_diagnosis;

static const char *const RP_DIAGNOSIS_NAMES[] = {
    NULL,    "fma",      "flush-to-zero", "fast-math", "wave-size", "uninitialised",
    "order", "compiler", "library",       "driver",    "unknown"};

typedef enum {
    RP_KERNEL_REMOVED,
    RP_KERNEL_ADDED,
    RP_KERNEL_SOURCE,
    RP_KERNEL_OPTIONS,
    RP_KERNEL_LAUNCH,
    RP_KERNEL_BINARY,
    RP_KERNEL_SAME, /* never listed */
} rp_kernel_change_kind;

static const char *const RP_KERNEL_CHANGE_NAMES[] = {"removed", "added",  "source",
                                                     "options", "launch", "binary"};

typedef struct {
    const char *kernel;
    rp_kernel_change_kind kind;
} rp_kernel_change;
typedef RP_LIST(rp_kernel_change) rp_kernel_changes;

typedef struct {
    const char *name, *reason, *same_as; /* the last may be NULL */
    rp_verdict verdict;
} rp_tried_stack;

/* Text that does not apply is NULL, and a count RP_NONE. */
typedef struct {
    rp_found found;
    const char *summary; /* the step, in one line */
    bool rerun, confirmed;
    rp_diagnosis diagnosis;
    rp_strings evidence;
    const char *error_pattern, *reproducer, *call_folder;
    uint64_t runs;

    const char *first_bad_stack, *last_good_stack, *mended_stack, *next_stack;
    rp_strings stack_range;
    RP_LIST(rp_tried_stack) stacks;

    const char *departs, *previous, *baseline;
    uint64_t baseline_step;
    bool compared_kernels;
    rp_kernel_changes kernel_changes;
    rp_call_errors sampled_errors; /* between the two recorded runs, so they add up */
} rp_finding;

#endif
