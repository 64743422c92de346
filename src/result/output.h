/* What a result says of one output. format/result.schema.json explains each member. */
#ifndef RP_RESULT_OUTPUT_H
#define RP_RESULT_OUTPUT_H

#include "program/program.h"
#include "result/verdict.h"

typedef struct {
    uint64_t index;
    const char *expected, *actual, *expected_bits, *actual_bits;
    rp_strings inputs, input_bits; /* of a sweep's case */
} rp_bad_element;

typedef struct {
    const char *type;
    rp_shape shape;
    uint64_t elements, width;
    rp_indices good_by_ulp, bad_by_ulp, cell;
    rp_strings map;
} rp_survey;

/* Of a distributed transform. */
typedef struct {
    uint64_t brick, rank, device; /* the last may be RP_NONE */
    const char *host;             /* or NULL */
    uint64_t bad;
} rp_bad_brick;
typedef RP_LIST(rp_bad_brick) rp_bad_bricks;

/* Towards or away from the reference, beside the golden. */
typedef enum { RP_DRIFT_NONE, RP_DRIFT_NEARER, RP_DRIFT_FURTHER } rp_drift;

typedef struct {
    const char *name, *sha256;
    rp_verdict verdict;
    const char *reason, *inferred_type, *read_in, *noise_unmeasured; /* each may be NULL */
    bool varies, all_nan, has_errors, is_sweep;
    rp_drift drift;
    uint64_t bad, bad_nan, max_ulp, first_bad; /* the last may be RP_NONE */
    double max_abs_error, max_rel_error, rms_error;
    uint64_t cases, allowed_ulp;   /* of a sweep */
    rp_bad_element *first, *worst; /* these and the survey may be NULL */
    rp_survey *survey;
    rp_bad_bricks bad_bricks;
    rp_bad_brick *source_brick; /* of the input; or NULL */
    const char *unknown;
} rp_output_result;
typedef RP_LIST(rp_output_result) rp_output_results;

#endif
