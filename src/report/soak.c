#include "report/soak.h"

#include "kernels/page_check.h"
#include "program/program.h"

#include <inttypes.h>

enum { MOST_STEPS_SHOWN = 8, MOST_RUNS_SHOWN = 4 };

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static const char *wrong_step_text(rp_arena *arena, const rp_wrong_step *it)
{
    const char *runs = rp_format(arena, "%" PRIu64 " wrong run%s", it->runs, plural(it->runs));
    if (it->step == RP_NONE) return rp_format(arena, "not traced to a step: %s", runs);
    const char *others = !it->devices ? ""
                         : it->devices > 1
                             ? rp_format(arena, "; so on %" PRIu64 " devices", it->devices)
                             : "; on this device alone";
    return rp_format(arena, "step %" PRIu64 ": %s%s", it->step, runs, others);
}

static void add_example(rp_arena *arena, const rp_wrong_run *it, rp_strings *lines)
{
    const char *bits =
        it->bits ? rp_format(arena, "%s%" PRIu64 " bit%s flipped",
                             it->pages > RP_KEPT_PAGES ? "over " : "", it->bits, plural(it->bits))
                 : "its bits are not known";
    *RP_PUSH(arena, *lines) = rp_format(arena, "run %" PRIu64 ", %s step %" PRIu64 ": %s", it->run,
                                        it->traced ? "in" : "by", it->step, bits);
    RP_EACH (byte, it->bytes)
        *RP_PUSH(arena, *lines) = rp_format(arena,
                                            "  %s, byte %" PRIu64 ": 0x%02" PRIx64
                                            " became 0x%02" PRIx64 " (bits 0x%02" PRIx64 ")",
                                            byte->buffer, byte->offset, byte->expected,
                                            byte->actual, byte->expected ^ byte->actual);
}

void rp_soak_lines(rp_arena *arena, const rp_soak *soak, rp_strings *lines)
{
    if (!soak) return;
    *RP_PUSH(arena, *lines) = rp_format(arena, "%" PRIu64 " run%s in %.1f s", soak->runs,
                                        plural(soak->runs), soak->seconds);
    if (soak->afresh)
        *RP_PUSH(arena, *lines) = rp_format(
            arena, "each was a whole replay, which keeps the device less busy: %s", soak->afresh);
    if (soak->varying_steps)
        *RP_PUSH(arena, *lines) = rp_format(
            arena,
            "%" PRIu64 " of %" PRIu64
            " steps vary by their nature, and were judged only in %" PRIu64 " more replay%s:",
            soak->varying_steps, soak->varying_steps + soak->compared_steps, soak->replays,
            plural(soak->replays));
    for (size_t i = 0; i < RP_MIN(soak->varying.count, MOST_STEPS_SHOWN); i++)
        *RP_PUSH(arena, *lines) = rp_format(arena, "  %s", soak->varying.items[i]);
    for (size_t i = 0; i < RP_MIN(soak->wrong_steps.count, MOST_STEPS_SHOWN); i++)
        *RP_PUSH(arena, *lines) = wrong_step_text(arena, &soak->wrong_steps.items[i]);
    for (size_t i = 0; i < RP_MIN(soak->examples.count, MOST_RUNS_SHOWN); i++)
        add_example(arena, &soak->examples.items[i], lines);
}
