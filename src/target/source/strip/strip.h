/* A module's source without what no device compiler is given: for sending to a stranger. */
#ifndef RP_TARGET_SOURCE_STRIP_STRIP_H
#define RP_TARGET_SOURCE_STRIP_STRIP_H

#include "target/source/source.h"

/* One way in which a compiler may be given the source. */
typedef struct {
    rp_dialect dialect;
    rp_strings options; /* in place of the module's */
    const rp_macro_source *predefined;
} rp_reading;
typedef RP_LIST(rp_reading) rp_readings;

typedef struct {
    rp_module module; /* the source under its bare name, and headers with numbers for names */
    rp_strings names; /* all that it has, or depends on as macros */
} rp_stripped;

/* Keeps what the unit's kernels and variables need in any of the readings, on its own lines, with
 * the macros that it uses and the conditions on which the readings differ. The files are added to
 * `store`, a memory store of the arena's. RP_DECLINED unless each reading gives the same code as
 * before. */
rp_error *rp_source_strip(rp_arena *arena, const rp_unit *unit, rp_readings readings,
                          rp_store *store, rp_stripped *out_stripped);

/* Whether the stripped source can do without this compile option: a -D or -U that it never asks
 * about. */
bool rp_stripped_ignores(const rp_stripped *stripped, const char *option);

#endif
