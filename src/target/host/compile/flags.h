/* The compiler's command lines for `cpu` and `ref`. */
#ifndef RP_TARGET_HOST_COMPILE_FLAGS_H
#define RP_TARGET_HOST_COMPILE_FLAGS_H

#include "target/host/compile/toolchain.h"

/* How closely a wave's lanes must be kept together, which a source's words decide. */
typedef enum {
    RP_LANES_FREE,
    RP_LANES_TRACKED,  /* it has exchanges without a mask */
    RP_LANES_LOCKSTEP, /* it has volatile accesses */
} rp_lanes;

rp_lanes rp_host_lanes_needed(const char *assembled_text);

typedef struct {
    bool strict;
    unsigned wave;
    rp_lanes lanes;
    rp_switches switches;
    rp_strings options; /* the module's */
} rp_host_settings;

/* The flags that decide results, for a stack's description. */
rp_strings rp_host_numeric_flags(rp_arena *arena, const rp_host_settings *settings);
rp_strings rp_host_compile_flags(rp_arena *arena, const rp_toolchain *toolchain,
                                 const rp_host_settings *settings);
/* To follow the object's name. */
rp_strings rp_host_link_flags(rp_arena *arena, const rp_toolchain *toolchain,
                              const rp_host_settings *settings);

/* Whether an object whose lanes are tracked was really compiled with the optimisation that this
 * needs, by the compiler's own record in it. A wrapper may have put other flags after ours. */
bool rp_host_tracking_holds(const rp_toolchain *toolchain, rp_bytes object);

#endif
