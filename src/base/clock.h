#ifndef RP_BASE_CLOCK_H
#define RP_BASE_CLOCK_H

#include <sys/resource.h>
#include <time.h>

/* Seconds on a clock that never goes back, and that all processes share. */
static inline double rp_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* What this process has used, with the children that it has waited for. */
static inline double rp_processor_seconds(void)
{
    double seconds = 0;
    for (int whose = 0; whose < 2; whose++) {
        struct rusage used;
        getrusage(whose ? RUSAGE_CHILDREN : RUSAGE_SELF, &used);
        seconds += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                   (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
    }
    return seconds;
}

#endif
