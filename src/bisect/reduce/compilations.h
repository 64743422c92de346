/* The ways in which a reproducer's source may be compiled: here, where it was good, and on the
 * other targets. */
#ifndef RP_BISECT_REDUCE_COMPILATIONS_H
#define RP_BISECT_REDUCE_COMPILATIONS_H

#include "bisect/step/experiment.h"
#include "target/source/strip/strip.h"

/* `golden` is the reproducer's, or NULL. */
rp_error *rp_list_compilations(rp_arena *arena, const rp_step_search *search,
                               const rp_golden *golden, const rp_unit *unit,
                               rp_readings *out_compilations);

/* The words of a variable such as REPRISE_CXXFLAGS, with "-D X" and "-I DIR" as one word each. */
rp_strings rp_flag_words(rp_arena *arena, const char *flags);

#endif
