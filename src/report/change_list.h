/* The changes since an earlier run, for people. */
#ifndef RP_REPORT_CHANGE_LIST_H
#define RP_REPORT_CHANGE_LIST_H

#include "collect/run_comparison.h"
#include "report/text.h"

/* "newly failing (was identical)"; NULL for a plain pass. */
const char *rp_change_note(rp_arena *arena, const rp_result_change *change);
/* "2 WORSE than old.json" or "no worse than old.json" */
const char *rp_changes_outcome(rp_arena *arena, const rp_run_comparison *changes);

/* What is new or mended, then a line of counts. */
void rp_changes_print(rp_text_report *report, const rp_run_comparison *changes);

#endif
