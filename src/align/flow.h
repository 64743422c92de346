/* Which action's values each action reads, going by the bytes that their tensors span. */
#ifndef RP_ALIGN_FLOW_H
#define RP_ALIGN_FLOW_H

#include "align/actions.h"

void rp_trace_flow(rp_arena *arena, rp_actions *actions);

/* `marks` has one for each action. Marks all whose values reach one that is marked. */
void rp_mark_sources(const rp_actions *actions, bool *marks);

#endif
