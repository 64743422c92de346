/* The result of one case on one target. format/result.schema.json explains each member, and
 * result/result_json.c gives each its key. */
#ifndef RP_RESULT_RESULT_H
#define RP_RESULT_RESULT_H

#include "result/calls.h"
#include "result/finding.h"
#include "result/hunt.h"
#include "result/output.h"
#include "result/soak.h"
#include "target/stack.h"

/* What lies behind a verdict, where a later decision depends on it. The reason is for people.
 * What bisect prints as `cause` is an rp_diagnosis. */
typedef enum {
    RP_CAUSE_OTHER,
    RP_CAUSE_SKIP_ASKED, /* by the program itself */
    RP_CAUSE_NO_MEMORY,
    RP_CAUSE_NO_DEVICE,
    RP_CAUSE_COMPILE_ERROR, /* the compiler refused the source */
    RP_CAUSE_BUILD_FAILED,  /* anything else went wrong before its code could run */
} rp_cause;

typedef struct {
    double setup, run, golden;
    bool has_golden;
} rp_seconds;

typedef struct {
    uint64_t step;
    bool all_steps;
    double seconds, golden, spread;
} rp_slowdown;

/* Whether an operator's repeats gave the same bits: in one `step`, or gathered over `steps`. */
typedef struct {
    uint64_t step, steps;
    const char *target, *op, *algorithm;
    bool known, reproducible, measured;
    uint64_t compared, differing;
    uint64_t elements, max_ulp; /* these two and the next, if `measured` */
    double max_difference;
} rp_reproducibility;
typedef RP_LIST(rp_reproducibility) rp_reproducibilities;

typedef struct {
    uint64_t status, signal, launches; /* one of the first two is RP_NONE */
    double seconds;
} rp_application_end;

typedef struct {
    uint64_t with, of;
} rp_disagreement;

/* Where it does not apply, text and pointers are NULL, and a step, case or rank is RP_NONE. */
typedef struct {
    rp_arena *arena; /* that has all its parts; NULL in one that was read from a file */
    const char *name, *host, *reason; /* these are never NULL */
    const char *archive, *target, *device;

    rp_verdict verdict;
    bool undecided; /* it is `error` only until it is given a verdict */
    rp_cause cause;
    const char *details, *kernel, *demangled;
    uint64_t step;
    rp_named_call *call;
    rp_call_counts *calls;
    rp_library_calls *library_calls;
    RP_LIST(rp_untested) untested;
    rp_strings warnings;

    rp_output_results outputs;
    rp_seconds seconds;
    rp_slowdown *slowdown;
    rp_soak *soak;
    rp_reproducibilities reproducibility;
    rp_pairs libraries;
    bool compared_stacks; /* there is a golden */
    rp_stack_changes stack_changes;

    /* The rest is the command's to say, and never a worker's. */
    bool unfinished, has_golden, implied, resumed;
    bool meant_to_store, stored;
    rp_application_end *application;
    rp_finding finding;
    rp_find *find;
    rp_hunt_totals *hunt;
    uint64_t case_number, rank;
    const char *archive_id, *pool, *command;
    rp_disagreement *disagrees;
    const char *unknown;
} rp_result;
typedef RP_LIST(rp_result *) rp_results;

rp_result *rp_result_new(rp_arena *arena);

/* An unfinished `error`, in place of results that should be there and are not. */
rp_result *rp_result_missing(rp_arena *arena, const char *name, const char *reason);

/* "cuda:3 on n17", or "cpu on n17 (rank 2)". */
const char *rp_place_text(rp_arena *arena, const char *target, const char *host, uint64_t rank);
const char *rp_result_place(rp_arena *arena, const rp_result *result);

typedef struct {
    bool exact, strict, skip_broken;
} rp_policy;

/* "--exact" or "--strict", if that fails a result whose verdict does not; else NULL. */
const char *rp_result_objection(const rp_result *result, rp_policy policy);

/* Sets the verdict and the reason, unless the result has a worse verdict already. Lines after the
 * reason's first become its details. */
void rp_result_raise(rp_result *result, rp_verdict verdict, const char *reason);
/* The same with the verdict and the cause for an error, which is freed. NULL does nothing. */
void rp_result_fail(rp_result *result, rp_error *error);
void rp_result_warn(rp_result *result, const char *format, ...) RP_PRINTF(2);

/* Names the step at fault, with its kernel and its call. RP_NONE names none. */
void rp_result_set_step(rp_result *result, const rp_program *program, uint64_t step);
/* In place of the step's innermost call. */
void rp_result_set_call(rp_result *result, const rp_program *program, uint64_t call);

#endif
