/* The kept code has every overload, specialisation and branch of what the kernels name, and only
 * the compiler knows which of them they use. So code that holds a refused name is taken out in such
 * a way that any use of it fails: on the host when a thread gets there, and otherwise in the
 * compiler, whose error then becomes the refusal. */
#ifndef RP_TARGET_SOURCE_FEATURES_REFUSALS_H
#define RP_TARGET_SOURCE_FEATURES_REFUSALS_H

#include "target/source/translation.h"

/* A name of the user's whose declaration was taken out. */
typedef struct {
    const rp_word *word;
    size_t reason;
} rp_lost_name;

typedef struct {
    rp_translation *translation;
    rp_strings reasons;
    RP_LIST(rp_lost_name) lost_definitions; /* of names that are still declared, or overloaded */
    RP_LIST(rp_lost_name) lost_names;
} rp_deferred_refusals;

/* Takes out the code around the refused token at `at`, and frees `refusal`. Gives it back if the
 * kernels are sure to use that code, or if its absence could change the meaning of the rest. */
rp_error *rp_defer_refusal(rp_deferred_refusals *deferred, size_t at, rp_error *refusal);
/* As rp_defer_refusal, if the token at `at` is one of the lost names. */
rp_error *rp_defer_lost_name(rp_deferred_refusals *deferred, size_t at);
/* Refuses a kernel whose name in the program has a lost name in it. */
rp_error *rp_check_lost_roots(const rp_deferred_refusals *deferred);
/* Declares what stands in for the code that was taken out. */
void rp_write_refusals(FILE *out, const rp_deferred_refusals *deferred);

#endif
