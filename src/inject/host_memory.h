/* Host memory that the driver was never told of, such as malloc's. Both calls need the lock. */
#ifndef RP_INJECT_HOST_MEMORY_H
#define RP_INJECT_HOST_MEMORY_H

#include "inject/recorder.h"

/* Whether the address is in a region, or else in memory of the host that can be read. */
bool rp_is_host_memory(uint64_t address);

/* Some devices let a kernel use such memory, and a capture does not hold it. Gives why the launch
 * is refused, or NULL. */
const char *rp_check_host_pointers(int device, const rp_stream_op *launch);

#endif
