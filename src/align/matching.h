/* Which action of one program is which of another, although their kernels and addresses differ. */
#ifndef RP_ALIGN_MATCHING_H
#define RP_ALIGN_MATCHING_H

#include "align/actions.h"
#include "align/keys.h"

/* The old program and the new one. Arrays of two are in this order. */
enum { RP_BASELINE, RP_SUBJECT, RP_SIDES };

/* Whether a pair of calls is best compared whole, though the calls inside them pair too. */
typedef bool rp_call_test(const rp_call *call);

/* Partners have the same name and scope, and tensors of the same types and shapes. Moves have none,
 * since layouts add and remove them, and one looks like the next. Where all the calls inside two
 * partners agree, they pair in their place, moves too. The flow of both lists is then traced. */
rp_alignment rp_match_actions(rp_arena *arena, rp_actions sides[RP_SIDES],
                              rp_call_test *stays_whole);

#endif
