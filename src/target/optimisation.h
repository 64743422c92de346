/* How hard a target's compiler is told to try. */
#ifndef RP_TARGET_OPTIMISATION_H
#define RP_TARGET_OPTIMISATION_H

#include "base/text.h"

/* Each does less than the one before. */
typedef enum {
    RP_USUAL_LEVEL,
    RP_LEVEL_2,
    RP_LEVEL_1,
    RP_LEVEL_0,
    RP_LEVEL_DEBUG, /* on CUDA, the others leave the first half of the compiler as it is */
    RP_LEVEL_COUNT
} rp_optimisation;

/* NULL where the compiler of this family of targets has no such level. */
static inline const char *rp_optimisation_flag(const char *family, rp_optimisation level)
{
    static const char *const flags[RP_LEVEL_COUNT][2] = {{NULL, NULL},
                                                         {"-O2", "-Xptxas=-O2"},
                                                         {"-O1", "-Xptxas=-O1"},
                                                         {"-O0", "-Xptxas=-O0"},
                                                         {NULL, "-G"}};
    return flags[level][rp_same_text(family, "cuda")];
}

#endif
