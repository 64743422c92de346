/* The zones on either side of a buffer, which show a write outside it. */
#ifndef RP_EXEC_GUARD_H
#define RP_EXEC_GUARD_H

#include "target/target.h"

/* `number` gives each buffer contents of its own. */
rp_error *rp_guard_write(rp_target *target, const rp_allocation *allocation,
                         const rp_buffer *buffer, uint64_t number);

/* RP_VIOLATION names the nearest element that was written. */
rp_error *rp_guard_check(rp_target *target, const rp_allocation *allocation,
                         const rp_buffer *buffer, uint64_t number);

#endif
