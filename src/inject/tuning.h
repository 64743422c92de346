/* XLA's compiler tries kernels on the device, and times them. That is no work of the application:
 * it differs from run to run, and its timers wait for the host. */
#ifndef RP_INJECT_TUNING_H
#define RP_INJECT_TUNING_H

#include <stdbool.h>

/* Whether this thread is working for that compiler. */
bool rp_thread_is_tuning(void);

#endif
