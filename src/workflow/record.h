/* The commands that start from a program: the reference first, then the devices against it. */
#ifndef RP_WORKFLOW_RECORD_H
#define RP_WORKFLOW_RECORD_H

#include "engine/engine.h"
#include "workflow/planned_cases.h"

/* Writes the archive at `path`; with NULL it only checks. Outcomes live in the arena. */
rp_outcomes rp_record(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                      const char *path);

/* Only checks, on `ref` and these devices, with an archive's sizes, wave and stored rules. */
rp_outcomes rp_check_as_recorded(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                                 const rp_recording *recorded, rp_target_workers devices);

#endif
