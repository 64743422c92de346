#include "ops/fft/ranks/rank_set.h"

#include "base/clock.h"
#include "base/file.h"
#include "ops/fft/bricks.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* In seconds. */
static const double TO_END = 3, TO_BE_LOOKED_AT = 2, LEAST_SILENCE = 2, MOST_SILENCE = 30;

struct rp_rank_set {
    rp_arena *arena, *answers; /* the second lasts until the next order */
    const rp_op_call *call;
    const char *folder;
    rp_rank_logs *logs;
    rp_rank_states ranks;
    pid_t launcher; /* 0 once it has ended, */
    int status;     /* with this */
    uint64_t runs;
    bool is_broken; /* so that the ranks cannot end by themselves */
    _Atomic bool abandoned;
};

static uint64_t hear(void *context, size_t index, const json_t *line)
{
    rp_rank_set *self = context;
    rp_report report = rp_report_of(self->answers, line);
    while (self->ranks.count < RP_MIN(RP_MAX(report.ranks, index + 1), RP_MOST_RANKS))
        RP_PUSH(self->arena, self->ranks)->host = NULL;
    if (index >= self->ranks.count) return 0;
    rp_rank_state *rank = &self->ranks.items[index];
    rank->heard = rp_now();
    rank->alive = report.time;
    if (report.kind == RP_REPORT_STARTED) rank->host = rp_format(self->arena, "%s", report.host);
    if (report.kind == RP_REPORT_SEEN) rank->activity = report.activity;
    if (report.kind == RP_REPORT_ENDED) rank->has_ended = true, rank->end = report;
    if (report.kind == RP_REPORT_DONE || report.kind == RP_REPORT_FAILED)
        rank->has_answered = true, rank->answer = report;
    return report.ranks;
}

/* The launcher comes first: if it has ended, all that the ranks wrote is there to read. */
static void listen_to_ranks(rp_rank_set *self)
{
    if (self->launcher && waitpid(self->launcher, &self->status, WNOHANG)) self->launcher = 0;
    bool lacks_some = !self->ranks.count;
    RP_EACH (rank, self->ranks)
        lacks_some |= !rank->host;
    rp_rank_logs_read(self->logs, lacks_some && !self->launcher, hear, self);
    rp_op_still_working(self->call);
}

static void wait_for_launcher(rp_rank_set *self)
{
    for (double since = rp_now(); self->launcher && rp_now() - since < TO_END; rp_ranks_nap(since))
        listen_to_ranks(self);
}

static void end(void *resource)
{
    rp_rank_set *self = resource;
    rp_error_free(rp_order_write(self->folder, &(rp_order){.kind = RP_ORDER_STOP}));
    const int signals[] = {0, SIGTERM, SIGKILL};
    for (size_t i = self->is_broken; i < RP_COUNT(signals) && self->launcher; i++) {
        kill(-self->launcher, signals[i]);
        wait_for_launcher(self);
    }
    rp_arena_free(self->answers);
}

rp_error *rp_rank_set_new(const rp_op_call *call, rp_rank_set **out_set)
{
    const rp_target *target = call->target;
    rp_arena *arena = rp_arena_child(call->arena);
    rp_rank_set *self = RP_NEW(arena, rp_rank_set, 1);
    *self = (rp_rank_set){.arena = arena, .call = call};
    rp_ranks_folder shared;
    RP_TRY(rp_ranks_folder_new(arena, target->ranks.folder, &shared));
    self->folder = shared.path;
    RP_TRY(rp_order_write(self->folder,
                          &(rp_order){RP_ORDER_OPEN, target->family, target->options,
                                      .environment = rp_stack_begin(arena, NULL).environment}));
    RP_TRY(rp_ranks_launch(target->ranks.words, RP_FFT_RANK_ARGUMENT, shared, &self->launcher));
    self->logs = rp_rank_logs_new(arena, self->folder);
    self->answers = rp_arena_new();
    rp_arena_defer(arena, end, self);
    *out_set = self;
    return NULL;
}

void rp_rank_set_abandon(rp_rank_set *set)
{
    set->abandoned = true;
}

static bool all_have_answered(const rp_rank_set *self)
{
    RP_EACH (rank, self->ranks)
        if (!rank->has_answered) return false;
    return self->ranks.count;
}

static rp_error *explain_end(rp_rank_set *self)
{
    RP_SCRATCH(scratch);
    wait_for_launcher(self);
    rp_error *error = rp_blame_loss(self->ranks);
    if (!error) error = rp_fail(RP_FAILED, "no rank started");
    if (self->launcher) return error;
    rp_error *whole =
        rp_fail(error->code, "%s; %s %s", error->text, self->call->target->ranks.words.items[0],
                rp_ending_text(scratch, self->status));
    rp_error_free(error);
    return whole;
}

static rp_error *explain_hang(rp_rank_set *self, double patience)
{
    RP_TRY(rp_order_write(self->folder, &(rp_order){.kind = RP_ORDER_LOOK}));
    /* One that finishes meanwhile was still too late. */
    rp_rank_states late = self->ranks;
    RP_UNSHARE(self->answers, late);
    bool all_seen = false;
    for (double since = rp_now(); !all_seen && rp_now() - since < TO_BE_LOOKED_AT;
         rp_ranks_nap(since)) {
        listen_to_ranks(self);
        all_seen = true;
        for (size_t i = 0; i < late.count; i++) {
            late.items[i].activity = self->ranks.items[i].activity;
            all_seen &= late.items[i].activity || !late.items[i].host;
        }
    }
    return rp_blame_hang(late, patience);
}

/* Where one rank fails because another has died, the death is the cause. */
static rp_error *find_trouble(rp_rank_set *self, double since, double patience)
{
    const rp_rank_launcher *launcher = &self->call->target->ranks;
    if (self->abandoned) return rp_fail(RP_FAILED, "the case has ended");
    RP_TRY(rp_blame_crash(self->ranks));
    bool is_over = !self->launcher;
    RP_EACH (rank, self->ranks)
        is_over |= rank->has_ended;
    if (is_over) return explain_end(self);
    RP_TRY(rp_blame_failure(self->ranks));
    if (all_have_answered(self)) return NULL;
    double silence = RP_MIN(RP_MAX(launcher->timeout / 2, LEAST_SILENCE), MOST_SILENCE);
    if (rp_now() - since > silence) RP_TRY(rp_blame_silence(self->ranks, rp_now() - silence));
    return rp_now() - since > patience ? explain_hang(self, patience) : NULL;
}

static rp_error *give_order(rp_rank_set *self, rp_order order, double patience)
{
    rp_arena_free(self->answers);
    self->answers = rp_arena_new();
    RP_EACH (rank, self->ranks)
        rank->has_answered = false;
    RP_TRY(rp_order_write(self->folder, &order));
    for (double since = rp_now();; rp_ranks_nap(since)) {
        listen_to_ranks(self);
        RP_TRY(find_trouble(self, since, patience));
        if (all_have_answered(self)) return NULL;
    }
}

static rp_error *note_failure(rp_rank_set *self, rp_error *error)
{
    self->is_broken |= error && (error->code == RP_FAULT || error->code == RP_STUCK);
    self->abandoned |= error != NULL;
    /* A file that is missing or cannot be written is no fault of the archive's. */
    if (error && error->code == RP_INVALID) error->code = RP_FAILED;
    return error;
}

rp_error *rp_rank_set_plan(rp_rank_set *set, const char *token, rp_rank_states *out_ranks)
{
    rp_error *error = give_order(set, (rp_order){RP_ORDER_PLAN, .token = token},
                                 RP_MAX(set->call->target->ranks.timeout, RP_LEAST_PATIENCE));
    *out_ranks = set->ranks;
    return note_failure(set, error);
}

typedef struct {
    const rp_fft *fft;
    const rp_fft_brick *brick;
    const uint8_t *packed;
    uint8_t *whole;
} unpacker;

static void unpack_row(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)position;
    const unpacker *self = context;
    size_t size = self->fft->out.parts * rp_type_size(self->fft->type);
    memcpy(self->whole + size * rp_fft_index_in_whole(&self->fft->out, self->brick, index),
           self->packed + size * index, size * count);
}

static rp_error *gather(const rp_rank_set *self, const rp_fft *fft, size_t rank, void *y)
{
    RP_SCRATCH(scratch);
    rp_fft_bricks bricks = rp_fft_bricks_on(scratch, fft->bricks[1], rank);
    if (!bricks.count) return NULL;
    const char *path = rp_run_output_path(scratch, self->folder, self->runs, rank);
    rp_bytes rest;
    RP_TRY(rp_file_map(scratch, path, &rest));
    RP_EACH (brick, bricks) {
        uint64_t size = rp_fft_dense_size(fft, &brick->side);
        if (rest.size < size) return rp_fail(RP_FAILED, "%s is cut short", path);
        rp_fft_walk(&brick->side.view, 0, brick->side.count, unpack_row,
                    &(unpacker){fft, brick, rest.data, y});
        rest = (rp_bytes){rest.data + size, rest.size - size};
    }
    unlink(path);
    rp_op_still_working(self->call);
    return NULL;
}

static rp_error *run(rp_rank_set *self, size_t plan, const rp_fft *fft, const void *x, void *y,
                     double *out_seconds)
{
    RP_SCRATCH(scratch);
    if (self->abandoned) return rp_fail(RP_FAILED, "the ranks have failed before");
    const char *input = rp_run_input_path(scratch, self->folder, ++self->runs);
    RP_TRY(rp_file_write(input, x, rp_fft_dense_size(fft, &fft->in)));
    RP_TRY(give_order(self, (rp_order){RP_ORDER_RUN, .plan = plan, .run = self->runs},
                      self->call->target->ranks.timeout));
    unlink(input);
    *out_seconds = 0;
    for (size_t rank = 0; rank < self->ranks.count; rank++) {
        RP_TRY(gather(self, fft, rank, y));
        *out_seconds = RP_MAX(*out_seconds, self->ranks.items[rank].answer.seconds);
    }
    return NULL;
}

rp_error *rp_rank_set_run(rp_rank_set *set, size_t plan, const rp_fft *fft, const void *x, void *y,
                          double *out_seconds)
{
    return note_failure(set, run(set, plan, fft, x, y, out_seconds));
}
