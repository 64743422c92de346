#include "report/meter.h"

#include "base/clock.h"
#include "report/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_BARS = 0.09, SECONDS_BETWEEN_LINES = 30;

rp_meter rp_meter_begin(void)
{
    double now = rp_now();
    return (rp_meter){.on_terminal = rp_is_terminal(stderr), .started = now, .shown = now};
}

static const char *status_text(rp_arena *arena, rp_batch_progress progress, size_t failures,
                               double elapsed)
{
    const char *text = rp_format(arena, "%zu of %zu done", progress.done, progress.total);
    if (failures) text = rp_format(arena, "%s, %zu failed", text, failures);
    if (elapsed < 2 || progress.fraction < 0.02) return text;
    double left = elapsed * RP_MAX(1 - progress.fraction, 0) / progress.fraction;
    return left < 100 ? rp_format(arena, "%s, about %.0f s left", text, left)
                      : rp_format(arena, "%s, about %.0f min left", text, left / 60);
}

void rp_meter_show(rp_meter *meter, rp_batch_progress progress, size_t failures)
{
    static const char full[] = "########################", empty[] = "........................";
    double now = rp_now();
    if (now - meter->shown < (meter->on_terminal ? SECONDS_BETWEEN_BARS : SECONDS_BETWEEN_LINES))
        return;
    meter->shown = now;
    RP_SCRATCH(scratch);
    const char *status = status_text(scratch, progress, failures, now - meter->started);
    if (!meter->on_terminal) {
        fprintf(stderr, "reprise: %s\n", status);
        return;
    }
    int filled = (int)(RP_MIN(progress.fraction, 1) * (sizeof full - 1));
    /* A line that wraps could not be erased. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79,
            rp_format(scratch, "[%.*s%s] %s", filled, full, empty + filled, status));
    meter->drawn = true;
}

void rp_meter_clear(rp_meter *meter)
{
    if (meter->drawn) fputs("\r\033[K", stderr);
    meter->drawn = false;
}
