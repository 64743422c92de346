#include "report/meter.h"

#include "base/clock.h"
#include "base/text.h"
#include "report/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_BARS = 0.09, SECONDS_BETWEEN_LINES = 30;
/* The application has ended, so a silence would look like a hang sooner. */
static const double SECONDS_BEFORE_PHASE_LINE = 3;

rp_meter rp_meter_begin(void)
{
    double now = rp_now();
    return (rp_meter){.on_terminal = rp_is_terminal(stderr), .started = now, .shown = now};
}

static const char *with_time_left(rp_arena *arena, const char *text, double fraction,
                                  double elapsed)
{
    if (elapsed < 2 || fraction < 0.02) return text;
    double left = elapsed * RP_MAX(1 - fraction, 0) / fraction;
    return left < 100 ? rp_format(arena, "%s, about %.0f s left", text, left)
                      : rp_format(arena, "%s, about %.0f min left", text, left / 60);
}

static bool is_due(const rp_meter *meter, double seconds_between_lines)
{
    return rp_now() - meter->shown >=
           (meter->on_terminal ? SECONDS_BETWEEN_BARS : seconds_between_lines);
}

static void draw(rp_meter *meter, const char *text, double fraction)
{
    static const char full[] = "########################", empty[] = "........................";
    RP_SCRATCH(scratch);
    meter->shown = rp_now();
    const char *status = with_time_left(scratch, text, fraction, meter->shown - meter->started);
    if (!meter->on_terminal) {
        fprintf(stderr, "reprise: %s\n", status);
        return;
    }
    int filled = (int)(RP_MIN(fraction, 1) * (sizeof full - 1));
    /* A line that wraps could not be erased. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79,
            rp_format(scratch, "[%.*s%s] %s", filled, full, empty + filled, status));
    meter->drawn = true;
}

void rp_meter_show(rp_meter *meter, rp_batch_progress progress, size_t failures)
{
    if (!is_due(meter, SECONDS_BETWEEN_LINES)) return;
    RP_SCRATCH(scratch);
    const char *text = rp_format(scratch, "%zu of %zu done", progress.done, progress.total);
    draw(meter, failures ? rp_format(scratch, "%s, %zu failed", text, failures) : text,
         progress.fraction);
}

void rp_meter_show_text(rp_meter *meter, const char *text, double fraction)
{
    if (is_due(meter, SECONDS_BETWEEN_LINES)) draw(meter, text, fraction);
}

void rp_meter_show_phase(rp_meter *meter, const char *phase, double fraction)
{
    if (!rp_same_text(phase, meter->phase)) meter->started = rp_now();
    meter->phase = phase;
    bool was_shown = meter->shown > meter->started;
    if (!is_due(meter, was_shown ? SECONDS_BETWEEN_LINES : SECONDS_BEFORE_PHASE_LINE)) return;
    RP_SCRATCH(scratch);
    fraction = fraction > 0 ? RP_MIN(fraction, 1) : 0;
    draw(meter, rp_format(scratch, "%s, %.0f%% done", phase, 100 * fraction), fraction);
}

void rp_meter_clear(rp_meter *meter)
{
    if (meter->drawn) fputs("\r\033[K", stderr);
    meter->drawn = false;
}
