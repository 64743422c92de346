/* Gathering what the ranks of a hunt tell, or what the one process does. */
#ifndef RP_COLLECT_HUNT_LOG_H
#define RP_COLLECT_HUNT_LOG_H

#include "collect/rank_event.h"

typedef struct rp_hunt_log rp_hunt_log;

/* `earlier` are the folder's archives at the start. */
rp_hunt_log *rp_hunt_log_new(rp_arena *arena, rp_strings earlier);

/* Gives the event's find if that is news, and else NULL. It lives as long as the log. */
rp_result *rp_hunt_log_take(rp_hunt_log *log, size_t rank, const rp_rank_event *event);

/* Of all ranks, without the lists. */
rp_hunt_totals rp_hunt_log_totals(const rp_hunt_log *log);

/* The finds with their counts, and then a result named "hunt" with the totals. A rank that has not
 * ended well gets an error; `why` is for one that gave no reason. */
rp_results rp_hunt_log_results(rp_arena *arena, const rp_hunt_log *log, const char *why);

#endif
