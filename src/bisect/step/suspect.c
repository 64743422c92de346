#include "bisect/step/suspect.h"

#include "base/text.h"

rp_error *rp_binary_search(size_t passing, size_t failing, rp_place_test *test, void *context,
                           size_t *out_place)
{
    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        bool fails;
        RP_TRY(test(context, middle, &fails));
        *(fails ? &failing : &passing) = middle;
    }
    *out_place = failing;
    return NULL;
}

void rp_list_candidates(rp_step_search *search)
{
    rp_run_config own = search->subject, reference = search->ref;
    const rp_golden *golden = search->golden;
    if (search->baseline) {
        own.program = reference.program = &search->baseline->program;
        own.label = "the archive's sources";
        *RP_PUSH(search->arena, search->candidates) = own;
        if (golden)
            golden = rp_recording_find_golden(search->baseline, golden->kind, golden->model);
    }
    if (search->good_environment.count) {
        rp_run_config *good = RP_PUSH(search->arena, search->candidates);
        *good = rp_config_new(search, search->arena, "the good stack", own.worker->name,
                              search->good_environment);
        good->program = own.program;
    }
    if (golden && golden->binaries.count) {
        own.label = "the golden's binary";
        own.stored = golden;
        *RP_PUSH(search->arena, search->candidates) = own;
    }
    if (!rp_program_has_linked_modules(own.program) && !rp_config_is_ref(&own))
        *RP_PUSH(search->arena, search->candidates) = reference;
}

rp_experiment rp_suspect_experiment(const rp_suspect *suspect)
{
    return (rp_experiment){.first = suspect->first,
                           .end = suspect->end,
                           .inputs = suspect->inputs,
                           .outputs = suspect->outputs,
                           .plan.repeats = suspect->varies ? RP_RUNS_TO_VARY : 1};
}

static bool holds_other_bits(rp_snapshot snapshot, const rp_saved_buffer *saved)
{
    const rp_saved_buffer *other = rp_snapshot_find(snapshot, saved->buffer);
    return other && !rp_blob_equal(&other->truth.values->blob, &saved->truth.values->blob);
}

/* That of the output that it is, unless a later step writes it again. */
static rp_rule rule_of(const rp_step_search *search, const rp_buffer *buffer, uint64_t end)
{
    const rp_program *program = search->subject.program;
    uint64_t index = (uint64_t)(buffer - program->buffers.items);
    if (search->golden)
        RP_EACH (change, search->golden->changes)
            if (change->buffer == index && change->step >= end) return (rp_rule){0};
    RP_EACH (output, program->outputs)
        if (output->view.range.buffer == index && output->view.type == buffer->type)
            return output->rule;
    return (rp_rule){0};
}

rp_error *rp_suspect_run_alone(rp_step_search *search, rp_suspect *suspect)
{
    rp_experiment experiment = rp_suspect_experiment(suspect);
    experiment.keep = rp_expected_buffers(search->arena, suspect->outputs);
    return rp_experiment_run(search, search->arena, &search->subject, experiment, &suspect->alone);
}

/* Buffers that neither side changes are inputs only, and are not judged. */
static void choose_outputs(rp_step_search *search, rp_snapshot good, rp_snapshot bad, bool exact,
                           rp_suspect *suspect)
{
    RP_EACH (saved, good) {
        if (!holds_other_bits(suspect->inputs, saved) && !holds_other_bits(bad, saved)) continue;
        const rp_buffer *buffer = rp_buffer_named(search->subject.program, saved->buffer);
        rp_rule rule =
            exact ? (rp_rule){.kind = RP_RULE_EXACT} : rule_of(search, buffer, suspect->end);
        *RP_PUSH(search->arena, suspect->outputs) = rp_expect_buffer(buffer, rule, saved->truth);
    }
}

static rp_strings common_buffers(rp_arena *arena, const rp_program *own, const rp_program *good,
                                 rp_cut from, rp_cut to)
{
    rp_strings names = rp_buffers_within(arena, own, from.own, to.own), common = {0};
    if (good == own) return names;
    rp_strings_extend(arena, &names, rp_buffers_within(arena, good, from.good, to.good));
    RP_EACH (name, names) {
        const rp_buffer *ours = rp_buffer_named(own, *name), *theirs = rp_buffer_named(good, *name);
        if (ours && theirs && ours->type == theirs->type &&
            rp_shape_equal(ours->shape, theirs->shape))
            rp_strings_intern(arena, &common, *name);
    }
    return common;
}

rp_error *rp_isolate_by_values(rp_step_search *search, const rp_run_config *known_good,
                               uint64_t first, uint64_t end, bool exact, rp_suspect *suspect)
{
    rp_arena *arena = search->arena;
    rp_cut from = {suspect->first, first}, to = {suspect->end, end};
    rp_strings within =
        common_buffers(arena, search->subject.program, known_good->program, from, to);
    rp_experiment experiment = {.end = from.good,
                                .keep = rp_buffers_across(arena, known_good->program, from.good)};
    if (!rp_program_has_fixed_addresses(known_good->program) || !from.good)
        RP_EACH (name, within)
            rp_strings_intern(arena, &experiment.keep, *name);
    rp_observation before, good;
    RP_TRY(rp_experiment_run(search, arena, known_good, experiment, &before));
    if (!before.golden) return NULL;

    experiment = (rp_experiment){from.good, to.good, before.kept, .keep = within,
                                 .plan.keep.reference = rp_config_is_ref(known_good)};
    RP_TRY(rp_experiment_run(search, arena, known_good, experiment, &good));
    if (!good.golden) return NULL;
    suspect->isolated = true;
    suspect->inputs = before.kept;
    suspect->known_good = known_good;
    suspect->good = good.golden;

    experiment = (rp_experiment){from.own, to.own, before.kept, .keep = within};
    RP_TRY(rp_experiment_run(search, arena, &search->subject, experiment, &suspect->alone));
    choose_outputs(search, good.kept, suspect->alone.kept, exact, suspect);
    /* A second hang would only cost more time. */
    return suspect->alone.golden ? rp_suspect_run_alone(search, suspect) : NULL;
}

rp_error *rp_suspect_tighten(rp_step_search *search, rp_suspect *suspect)
{
    rp_output_results judged = suspect->alone.result->outputs;
    for (size_t i = 0; i < suspect->outputs.count && i < judged.count; i++) {
        rp_output *output = &suspect->outputs.items[i].output;
        uint64_t distance = judged.items[i].max_ulp;
        /* A sound device may be a little way from `ref`. */
        if (distance > 1 && rp_config_is_ref(suspect->known_good))
            output->rule = (rp_rule){.kind = RP_RULE_ULP, .ulp = distance / 2};
        else if (distance)
            output->rule = (rp_rule){.kind = RP_RULE_EXACT};
    }
    return rp_suspect_run_alone(search, suspect);
}
