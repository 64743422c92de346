/* A call's module and source line, read from Python's stack. Hooks on modules would turn
 * PyTorch's fused paths off, and Python code that ran here would be traced by torch.compile. */
#ifndef RP_INJECT_LABELS_PYTHON_H
#define RP_INJECT_LABELS_PYTHON_H

#include "inject/labels/place.h"

#include <stdbool.h>

/* Takes the interpreter's lock. What the stack does not show comes from `outer`. */
const rp_place *rp_python_place(const rp_place *outer);

/* Whether this thread has that lock already. */
bool rp_python_is_running(void);

#endif
