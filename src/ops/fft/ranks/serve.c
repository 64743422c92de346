#include "ops/fft/ranks/serve.h"

#include "base/clock.h"
#include "base/file.h"
#include "ops/fft/bricks.h"
#include "ops/fft/mpi.h"
#include "ops/fft/plan.h"
#include "ops/fft/ranks/messages.h"
#include "ops/ops.h"
#include "ops/oracle.h"
#include "target/open.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    rp_op_call *call;
    rp_fft_plan *plan; /* NULL if this rank has no brick */
} own_part;

typedef struct {
    rp_arena *arena;
    const char *folder;
    rp_rank place;
    rp_order opening;
    rp_target *target;
    RP_LIST(own_part) parts;
} server;

static rp_error *open_target(server *self)
{
    if (self->target) return NULL;
    RP_EACH (variable, self->opening.environment)
        setenv(variable->name, variable->value, 0);
    return rp_target_open(self->arena, self->opening.family, self->opening.options, &self->target);
}

static rp_error *plan(server *self, const char *token, rp_report *report)
{
    rp_arena *arena = self->arena;
    RP_TRY(open_target(self));
    own_part *part = RP_PUSH(arena, self->parts);
    rp_op_call *call = part->call = rp_op_call_alone(arena, self->target);
    const rp_fft_distributor *distributor = rp_fft_distributor_for(call);
    rp_fft *fft = RP_NEW(arena, rp_fft, 1);
    rp_library library;
    RP_TRY(rp_fft_parse(arena, token, fft));
    RP_TRY(distributor->arrange(call, fft));
    RP_TRY(distributor->open(call, fft, &library));
    RP_TRY(rp_mpi_start(call, &library, self->place));
    if (self->place.count < rp_fft_rank_count(fft))
        return rp_fail(RP_DECLINED,
                       "the bricks need %" PRIu64 " ranks, and --mpi-launcher starts %zu",
                       rp_fft_rank_count(fft), self->place.count);
    RP_TRY(distributor->plan_new(call, fft, self->place.index, &part->plan));
    if (!part->plan) return NULL;

    /* The host's own stack is its compiler, which no rank uses. */
    if (!self->target->is_host) report->stack = self->target->calls->describe(self->target, arena);
    rp_stack libraries = rp_ops_libraries(call->owner);
    rp_stack_extend(arena, &report->stack, &libraries);
    report->stack.device = self->target->model;
    report->target_kind = self->target->kind;
    report->warnings = rp_ops_warnings(call->owner);
    return NULL;
}

static rp_error *run(const server *self, const rp_order *order, rp_report *report)
{
    if (order->plan >= self->parts.count) return rp_fail(RP_FAILED, "it has no such plan");
    own_part part = self->parts.items[order->plan];
    uint64_t number = order->run;
    if (!part.plan) return NULL;
    RP_SCRATCH(scratch);
    const rp_fft *fft = part.plan->fft;
    rp_bytes x;
    RP_TRY(rp_file_map(scratch, rp_run_input_path(scratch, self->folder, number), &x));
    if (x.size != rp_fft_dense_size(fft, &fft->in))
        return rp_fail(RP_FAILED, "its input is cut short");
    uint64_t size = 0;
    RP_EACH (brick, part.plan->bricks[1])
        size += rp_fft_dense_size(fft, &brick->side);
    void *y;
    RP_TRY(rp_host_memory(scratch, size, 1, &y));
    part.call->seconds = 0;
    RP_TRY(rp_fft_apply(part.call, part.plan, x.data, 1, y, 1, true));
    report->seconds = part.call->seconds;
    if (!size) return NULL;
    return rp_file_write(rp_run_output_path(scratch, self->folder, number, self->place.index), y,
                         size);
}

static rp_error *obey(server *self, const rp_order *order)
{
    rp_report report = {RP_REPORT_DONE, .seconds = 0};
    rp_error *error = order->kind == RP_ORDER_PLAN ? plan(self, order->token, &report)
                                                   : run(self, order, &report);
    if (error) report = (rp_report){RP_REPORT_FAILED, .code = error->code, .text = error->text};
    rp_error *unsaid = rp_report_write(self->folder, self->place.index, report);
    rp_error_free(error);
    return unsaid;
}

int rp_fft_serve(const char *folder, rp_rank place)
{
    server self = {rp_arena_new(), folder, place, .target = NULL};
    rp_order order = {0};
    rp_error *error = NULL;
    for (off_t offset = 0; !error && order.kind != RP_ORDER_STOP;) {
        for (double since = rp_now(); !rp_order_read(self.arena, folder, &offset, &order);)
            rp_ranks_nap(since);
        if (order.kind == RP_ORDER_OPEN) self.opening = order;
        if (order.kind == RP_ORDER_PLAN || order.kind == RP_ORDER_RUN) error = obey(&self, &order);
    }
    if (error) {
        if (rp_orders_exist(folder))
            fprintf(stderr, "reprise: rank %zu: %s\n", place.index, error->text);
        rp_error_free(error);
        return 1;
    }
    /* Plans hold communicators. */
    rp_arena_free(self.arena);
    rp_mpi_finish();
    return 0;
}
