/* Telling the kinds of failure apart. One fault of a compiler shows in many reduced kernels: a
 * wrong negation, say, before a shift, a comparison or a division. So a kind is what a reduced
 * kernel cannot do without, and an operation that others can replace is no part of it. */
#ifndef RP_HUNT_KINDS_H
#define RP_HUNT_KINDS_H

#include "hunt/suspect.h"

typedef struct {
    const char *family; /* of the target */
    rp_symptom symptom;
    rp_strings parts; /* families of operations with their widths, and constructs */
} rp_kind;

/* Its name, such as "cuda-wrong-loop-negate_16". It is found by running more kernels. */
const char *rp_kind_of(rp_arena *arena, rp_tester *tester, const char *family,
                       const rp_suspect *reduced);
/* The symptom is RP_RIGHT if it is no such name. */
rp_kind rp_kind_parse(rp_arena *arena, const char *name);

/* Whether a kernel has all its parts. With its symptom too, that is taken to be of this kind. */
bool rp_kind_fits(const rp_kind *kind, const rp_gen_kernel *kernel);

#endif
