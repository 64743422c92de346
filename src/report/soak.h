/* A soak, in words. */
#ifndef RP_REPORT_SOAK_H
#define RP_REPORT_SOAK_H

#include "result/soak.h"

/* Appends none for NULL. */
void rp_soak_lines(rp_arena *arena, const rp_soak *soak, rp_strings *lines);

#endif
