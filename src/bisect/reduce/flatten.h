/* A module's source with its own headers pasted in, for hipcc and nvcc alike. */
#ifndef RP_BISECT_REDUCE_FLATTEN_H
#define RP_BISECT_REDUCE_FLATTEN_H

#include "program/program.h"

#include <stdio.h>

rp_error *rp_flatten_module(FILE *out, const rp_module *module, rp_store *store);

#endif
