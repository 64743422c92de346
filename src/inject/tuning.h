/* XLA's compiler tries kernels on the device, and times them. That is no work of the application:
 * it differs from run to run, and its timers wait for the host. */
#ifndef RP_INJECT_TUNING_H
#define RP_INJECT_TUNING_H

#include "inject/recorder.h"

/* Whether this thread, which is about to give a stream the op, is working for that compiler. */
bool rp_thread_is_tuning(const rp_stream_op *op);

#endif
