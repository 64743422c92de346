/* The text after the user's source, which lists the unit's kernels and variables. */
#ifndef RP_TARGET_HOST_COMPILE_EPILOGUE_H
#define RP_TARGET_HOST_COMPILE_EPILOGUE_H

#include "target/target.h"

const char *rp_host_epilogue(rp_arena *arena, const rp_unit *unit);

#endif
