/* Telling the kinds of failure apart, by what their reduced kernels are made of. */
#ifndef RP_HUNT_KINDS_H
#define RP_HUNT_KINDS_H

#include "hunt/batch.h"

/* "cuda-wrong-minmax-negate": the target, the symptom, and the families of its operations and
 * constructs. Reduced kernels with the same name are of one kind. */
const char *rp_kind_name(rp_arena *arena, const char *family, rp_symptom symptom,
                         const rp_gen_kernel *reduced);
/* Whether it is such a name, for this family of targets. */
bool rp_is_kind_name(const char *name, const char *family);

/* Whether a kernel has each operation of a reduced one in the same type, and each construct. If it
 * also has the same symptom, it is taken for another of that kind. */
bool rp_kernel_has_pattern(const rp_gen_kernel *kernel, const rp_gen_kernel *reduced);

#endif
