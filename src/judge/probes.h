/* What it means when an output changes in a probe: a run that a correct program would not notice.
 */
#ifndef RP_JUDGE_PROBES_H
#define RP_JUDGE_PROBES_H

#include "exec/progress.h"
#include "judge/judge.h"

/* For a later run with these RP_PROBE flags. With RP_PROBE_ALL or RP_PROBE_FILL it only notes
 * whether bits moved. */
rp_error *rp_probe_judge(const rp_judge *judge, rp_output_check *check, const rp_contents *actual,
                         unsigned probe);

void rp_probe_note_race(const rp_judge *judge, rp_output_check *check, const char *how);

#endif
