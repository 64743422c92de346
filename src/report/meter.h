/* How far a run has come, on standard error: a bar on a terminal, and elsewhere a line now and
 * then. */
#ifndef RP_REPORT_METER_H
#define RP_REPORT_METER_H

#include "collect/collector.h"

typedef struct {
    bool on_terminal, drawn;
    double started, shown;
    const char *phase;
} rp_meter;

rp_meter rp_meter_begin(void);
/* May be called as often as one likes. */
void rp_meter_show(rp_meter *meter, rp_batch_progress progress, size_t failures);
/* Likewise, for work that is no batch. Each phase has a time left of its own. */
void rp_meter_show_phase(rp_meter *meter, const char *phase, double fraction);
/* Likewise, with words of one's own. */
void rp_meter_show_text(rp_meter *meter, const char *text, double fraction);
/* Before anything else is printed. */
void rp_meter_clear(rp_meter *meter);

#endif
