/* Telling whoever waits how far the work after an application's end has come. */
#ifndef RP_CAPTURE_PHASE_H
#define RP_CAPTURE_PHASE_H

/* `phase` is a constant such as "compressing". It is called on the command's own thread alone. */
typedef struct {
    void (*show)(void *context, const char *phase, double fraction);
    void *context;
} rp_phase_listener;

static inline void rp_phase_show(rp_phase_listener listener, const char *phase, double fraction)
{
    if (listener.show) listener.show(listener.context, phase, fraction);
}

#endif
