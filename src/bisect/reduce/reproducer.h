/* An archive of the one step at fault, its inputs and what it should give. */
#ifndef RP_BISECT_REDUCE_REPRODUCER_H
#define RP_BISECT_REDUCE_REPRODUCER_H

#include "bisect/step/suspect.h"

/* Writes nothing, and gives RP_DECLINED, unless the archive has just failed on the subject. */
rp_error *rp_write_reproducer(rp_step_search *search, const rp_suspect *suspect, const char *path);

/* RP_INVALID if a reproducer written there would replace anything but an earlier one. */
rp_error *rp_check_reproducer_path(const char *path);

#endif
