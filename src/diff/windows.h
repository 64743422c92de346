/* The outputs of a captured window are the memory that it changed, so two recordings of one window
 * need not have the same. But each knows all its memory, from its snapshot and its outputs. */
#ifndef RP_DIFF_WINDOWS_H
#define RP_DIFF_WINDOWS_H

#include "archive/recording.h"
#include "diff/align.h"

bool rp_has_window(const rp_program *program);

/* Adds outputs to both, with values in each golden, until each that ends a window has a partner of
 * its shape in the other. `partners` are of A's outputs among B's, and grows with them; where the
 * two lay their memory out differently it has RP_NONE. New bytes go into a store behind `store`. */
rp_error *rp_match_windows(rp_arena *arena, rp_recording *a, rp_recording *b, rp_alignment steps,
                           rp_store *store, rp_indices *partners);

#endif
