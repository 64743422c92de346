/* Where a NaN or an infinity has reached the application. */
#ifndef RP_AUDIT_ENDPOINTS_H
#define RP_AUDIT_ENDPOINTS_H

#include "program/program.h"

/* An output of floats; or the scores from which a call picks, as a model picks its next token,
 * since no NaN shows in what it picks. */
typedef struct {
    rp_call_tensor tensor;
    uint64_t after;  /* the step after which it is looked at */
    uint64_t output; /* its index; or RP_NONE, and then */
    uint64_t call;   /* this one picks */
} rp_endpoint;
typedef RP_LIST(rp_endpoint) rp_endpoints;

/* In the order of their steps. */
rp_endpoints rp_find_endpoints(rp_arena *arena, const rp_program *program);

/* "read.3", "the scores of model (aten::argmax, model.py:41)" */
const char *rp_endpoint_text(rp_arena *arena, const rp_program *program, const rp_endpoint *it);

#endif
