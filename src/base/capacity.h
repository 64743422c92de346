/* How much memory there is, and refusing what cannot fit before any work is spent on it. */
#ifndef RP_BASE_CAPACITY_H
#define RP_BASE_CAPACITY_H

#include "base/arena.h"

/* Bytes of the machine's memory, or of the control group's limit if that is less. */
uint64_t rp_machine_memory(void);

/* The most that this process could ever fill: that and the swap, within its own `ulimit`. */
uint64_t rp_process_capacity(void);

/* RP_NO_MEMORY if `needed` bytes are more than `capacity`, which is that of `holder`. */
rp_error *rp_capacity_check(double needed, uint64_t capacity, const char *holder);

#endif
