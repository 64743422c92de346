#include "exec/progress.h"

#include "program/describe.h"

#include <inttypes.h>

static const char *probe_text(unsigned probe)
{
    switch (probe & ~(unsigned)RP_PROBE_NO_ATOMICS) {
    case 0:
    case RP_PROBE_AGAIN: return "";
    case RP_PROBE_NOISE: return ", while its noise was measured";
    case RP_PROBE_LIBRARY: return ", when the installed library made the call";
    case RP_PROBE_POISON: return ", with another poison in buffers that have no init";
    case RP_PROBE_FILL: return ", with other contents in uninitialised memory";
    case RP_PROBE_THREADS: return ", with threads in reverse order";
    case RP_PROBE_BLOCKS: return ", with blocks in reverse order";
    default: return ", in reverse order and with other contents in uninitialised memory";
    }
}

static const char *phase_text(rp_arena *arena, rp_phase phase, const char *step)
{
    switch (phase) {
    case RP_PHASE_START: return "starting";
    case RP_PHASE_COMPILE: return step ? rp_format(arena, "compiling %s", step) : "compiling";
    case RP_PHASE_SET_UP: return step ? rp_format(arena, "setting up %s", step) : "setting up";
    case RP_PHASE_STEP: return step ? step : "running";
    case RP_PHASE_CHECK: return step ? rp_format(arena, "after %s", step) : "after the last step";
    default: return "finishing";
    }
}

const char *rp_progress_queued_text(rp_arena *arena, const rp_progress *progress)
{
    return rp_format(arena, "steps %" PRIu64 " to %" PRIu64, (uint64_t)progress->first_queued,
                     progress->end_queued - 1);
}

const char *rp_progress_text(rp_arena *arena, const rp_progress *progress,
                             const rp_program *program)
{
    uint64_t step = progress->step;
    const char *step_text =
        program && step < program->steps.count ? rp_step_text(arena, program, step) : NULL;
    return rp_format(arena, "%s%s", phase_text(arena, progress->phase, step_text),
                     probe_text(progress->probe));
}
