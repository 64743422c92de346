/* What a worker and its ranks say to each other, through the folder of base/rank_launch.h. The
 * worker adds orders to one log, and each rank reports in its own. Data goes in files. */
#ifndef RP_OPS_FFT_RANKS_MESSAGES_H
#define RP_OPS_FFT_RANKS_MESSAGES_H

#include "base/rank_launch.h"
#include "target/stack.h"
#include "target/target.h"

/* The command's first argument when it is such a rank; the second is the folder. */
#define RP_FFT_RANK_ARGUMENT "--internal-fft-rank"

typedef enum {
    RP_ORDER_OPEN, /* the target; it is the first, and has no answer */
    RP_ORDER_PLAN,
    RP_ORDER_RUN,
    RP_ORDER_LOOK, /* for the rank's watcher: where is it? */
    RP_ORDER_STOP,
} rp_order_kind;

typedef struct {
    rp_order_kind kind;
    const char *family; /* these three to open */
    rp_target_options options;
    rp_pairs environment;
    const char *token; /* to plan */
    uint64_t plan;     /* to run: counted from 0 */
    uint64_t run;      /* which names its files */
} rp_order;

typedef enum {
    RP_REPORT_STARTED,
    RP_REPORT_ALIVE,
    RP_REPORT_SEEN,
    RP_REPORT_DONE,
    RP_REPORT_FAILED,
    RP_REPORT_ENDED,
} rp_report_kind;

typedef enum { RP_RANK_UNSEEN, RP_RANK_IN_MPI, RP_RANK_BUSY, RP_RANK_FROZEN } rp_rank_activity;

typedef struct {
    rp_report_kind kind;
    double time;      /* on the rank's calendar clock */
    uint64_t ranks;   /* when started, */
    const char *host; /* and this */
    rp_rank_activity activity;
    double seconds;          /* of a run */
    const char *target_kind; /* these three of a plan; NULL if the rank has no part in it */
    rp_stack stack;
    rp_strings warnings;
    rp_code code; /* of a failure */
    const char *text;
    int status;     /* at its end, as from waitpid */
    bool was_ended; /* by the launcher, or by whoever else signalled its watcher */
} rp_report;

/* The first makes the log, before any rank starts. */
rp_error *rp_order_write(const char *folder, const rp_order *order);
/* False if there is none yet. */
bool rp_order_read(rp_arena *arena, const char *folder, off_t *offset, rp_order *out_order);
/* False once the worker has gone, and its folder with it. */
bool rp_orders_exist(const char *folder);

rp_error *rp_report_write(const char *folder, size_t rank, rp_report report);
rp_report rp_report_of(rp_arena *arena, const json_t *line);

/* The whole dense input; and a rank's bricks of the output, one after another. */
const char *rp_run_input_path(rp_arena *arena, const char *folder, uint64_t run);
const char *rp_run_output_path(rp_arena *arena, const char *folder, uint64_t run, size_t rank);

/* Sleeps between two looks at the folder, for longer the longer the wait has been. */
void rp_ranks_nap(double waiting_since);

#endif
