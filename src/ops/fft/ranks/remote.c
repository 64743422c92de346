#include "ops/fft/ranks/remote.h"

#include "ops/fft/bricks.h"
#include "ops/fft/ranks/relay.h"
#include "ops/state.h"

#include <inttypes.h>

struct rp_fft_ranks {
    rp_rank_set *set;
    rp_rank_relay *relay;
};

struct rp_fft_remote {
    rp_rank_relay *relay;
    size_t plan;
    void *data;
};

static rp_error *start_ranks(rp_op_call *call)
{
    struct rp_fft_ranks *ranks = RP_NEW(call->arena, struct rp_fft_ranks, 1);
    RP_TRY(rp_rank_set_new(call, &ranks->set));
    RP_TRY(rp_rank_relay_new(call->arena, ranks->set, &ranks->relay));
    call->owner->fft_ranks = ranks;
    return NULL;
}

/* What differs from the worker's, or from an earlier rank's, is listed under the rank's name. */
static void note_component(rp_op_call *call, const rp_stack *own, size_t rank, rp_component it)
{
    rp_arena *arena = call->owner->arena;
    rp_stack *libraries = &call->owner->libraries;
    const rp_component *known = rp_stack_find(own, it.role);
    if (!known) known = rp_stack_find(libraries, it.role);
    if (known && rp_same_text(known->build, it.build) && rp_same_text(known->version, it.version))
        return;
    if (known) it.role = rp_format(call->arena, "%s on rank %zu", it.role, rank);
    if (!rp_stack_find(libraries, it.role))
        *RP_PUSH(arena, libraries->components) = rp_component_copy(arena, &it);
}

static rp_error *take_answers(rp_op_call *call, rp_rank_states ranks, rp_strings *hosts)
{
    RP_SCRATCH(scratch);
    rp_target *target = call->target;
    rp_stack own = target->is_host ? (rp_stack){0} : target->calls->describe(target, scratch);
    for (size_t rank = 0; rank < ranks.count; rank++) {
        const rp_report *answer = &ranks.items[rank].answer;
        *RP_PUSH(call->arena, *hosts) = ranks.items[rank].host;
        if (!answer->target_kind) continue;
        /* The result is filed under the worker's device. */
        if (!rp_same_text(answer->target_kind, target->kind))
            return rp_fail(RP_FAILED, "%s has a %s, and this machine a %s",
                           rp_rank_text(scratch, ranks, rank), answer->target_kind, target->kind);
        if (!rp_same_text(answer->stack.device, target->model))
            rp_op_note_library(call, rp_format(scratch, "device of rank %zu", rank), NULL,
                               answer->stack.device);
        RP_EACH (component, answer->stack.components)
            note_component(call, &own, rank, *component);
        RP_EACH (warning, answer->warnings)
            rp_op_warn(call, *warning);
    }
    return NULL;
}

rp_error *rp_fft_remote_new(rp_op_call *call, const rp_fft *fft, rp_fft_remote **out_remote,
                            rp_strings *out_hosts)
{
    uint64_t needed = rp_fft_rank_count(fft);
    if (!call->target->ranks.words.count)
        return rp_fail(RP_DECLINED,
                       "its bricks need %" PRIu64 " ranks: give --mpi-launcher 'mpirun -n %" PRIu64
                       "'",
                       needed, needed);
    if (!call->owner->fft_ranks) RP_TRY(start_ranks(call));
    const struct rp_fft_ranks *ranks = call->owner->fft_ranks;
    rp_fft_remote *self = *out_remote = RP_NEW(call->arena, rp_fft_remote, 1);
    rp_rank_states answers;
    RP_TRY(rp_rank_set_plan(ranks->set, rp_op_text(call, "token", NULL), &answers));
    RP_TRY(take_answers(call, answers, out_hosts));
    self->relay = ranks->relay;
    return rp_rank_relay_add(ranks->relay, fft, &self->plan, &self->data);
}

rp_error *rp_fft_remote_run(rp_op_call *call, const rp_fft_remote *remote)
{
    const rp_operand *x = call->in.items, *y = call->out.items;
    RP_TRY(rp_op_download(call, remote->data, x->address, x->view.range.size));
    RP_TRY(rp_rank_relay_run(remote->relay, remote->plan, &call->seconds));
    return rp_op_upload(call, y->address, remote->data, y->view.range.size);
}
