#include "bisect/step/suspect.h"

#include "base/text.h"

rp_error *rp_halve(size_t passing, size_t failing, rp_probe *probe, void *context,
                   size_t *out_place)
{
    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        bool fails;
        RP_TRY(probe(context, middle, &fails));
        *(fails ? &failing : &passing) = middle;
    }
    *out_place = failing;
    return NULL;
}

rp_runners rp_oracle_candidates(rp_lab *lab)
{
    rp_runners runners = {0};
    rp_runner own = lab->subject, reference = rp_lab_reference(lab);
    const rp_golden *golden = lab->golden;
    if (lab->baseline) {
        own.program = reference.program = &lab->baseline->program;
        own.label = "the archive's sources";
        *RP_PUSH(lab->arena, runners) = own;
        if (golden) golden = rp_recording_find_golden(lab->baseline, golden->kind, golden->model);
    }
    if (lab->good_environment.count) {
        rp_runner *good = RP_PUSH(lab->arena, runners);
        *good = rp_lab_runner(lab, lab->arena, "the good stack", own.worker->name,
                              lab->good_environment);
        good->program = own.program;
    }
    if (golden && golden->binaries.count) {
        own.label = "the golden's binary";
        own.stored = golden;
        *RP_PUSH(lab->arena, runners) = own;
    }
    if (own.program->origin != RP_CAPTURED && !rp_runner_is_reference(&own))
        *RP_PUSH(lab->arena, runners) = reference;
    return runners;
}

rp_experiment rp_suspect_experiment(const rp_suspect *suspect)
{
    return (rp_experiment){.first = suspect->first,
                           .end = suspect->end,
                           .inputs = suspect->inputs,
                           .checks = suspect->checks,
                           .plan.repeats = suspect->varies ? RP_RUNS_TO_VARY : 1};
}

static bool holds_other_bits(rp_state state, const rp_held *held)
{
    const rp_held *other = rp_state_find(state, held->buffer);
    return other && !rp_blob_equal(&other->truth.values->blob, &held->truth.values->blob);
}

/* That of the output that it is, unless a later step writes it again. */
static rp_rule rule_of(const rp_lab *lab, const rp_buffer *buffer, uint64_t end)
{
    const rp_program *program = lab->subject.program;
    uint64_t index = (uint64_t)(buffer - program->buffers.items);
    if (lab->golden)
        RP_EACH (change, lab->golden->changes)
            if (change->buffer == index && change->step >= end) return (rp_rule){0};
    RP_EACH (output, program->outputs)
        if (output->view.range.buffer == index && output->view.type == buffer->type)
            return output->rule;
    return (rp_rule){0};
}

rp_error *rp_suspect_run_alone(rp_lab *lab, rp_suspect *suspect)
{
    rp_experiment experiment = rp_suspect_experiment(suspect);
    RP_EACH (check, suspect->checks)
        *RP_PUSH(lab->arena, experiment.keep) = check->buffer;
    return rp_lab_run(lab, lab->arena, &lab->subject, experiment, &suspect->alone);
}

/* Buffers that neither side changes are inputs only, and need no check. */
static void choose_checks(rp_lab *lab, rp_state good, rp_state bad, bool exact, rp_suspect *suspect)
{
    RP_EACH (held, good) {
        if (!holds_other_bits(suspect->inputs, held) && !holds_other_bits(bad, held)) continue;
        const rp_buffer *buffer = rp_buffer_named(lab->subject.program, held->buffer);
        rp_rule rule =
            exact ? (rp_rule){.kind = RP_RULE_EXACT} : rule_of(lab, buffer, suspect->end);
        *RP_PUSH(lab->arena, suspect->checks) = rp_check_buffer(buffer, rule, held->truth);
    }
}

static rp_strings common_buffers(rp_lab *lab, const rp_program *good, rp_cut from, rp_cut to)
{
    const rp_program *own = lab->subject.program;
    rp_strings names = rp_buffers_within(lab->arena, own, from.own, to.own), common = {0};
    if (good == own) return names;
    rp_strings_extend(lab->arena, &names, rp_buffers_within(lab->arena, good, from.good, to.good));
    RP_EACH (name, names) {
        const rp_buffer *ours = rp_buffer_named(own, *name), *theirs = rp_buffer_named(good, *name);
        if (ours && theirs && ours->type == theirs->type &&
            rp_shape_equal(ours->shape, theirs->shape))
            rp_strings_intern(lab->arena, &common, *name);
    }
    return common;
}

rp_error *rp_isolate_by_oracle(rp_lab *lab, const rp_runner *oracle, rp_cut from, rp_cut to,
                               bool exact, rp_suspect *suspect)
{
    rp_arena *arena = lab->arena;
    rp_strings within = common_buffers(lab, oracle->program, from, to);
    rp_experiment experiment = {.end = from.good,
                                .keep = rp_buffers_across(arena, oracle->program, from.good)};
    if (oracle->program->origin != RP_CAPTURED || !from.good)
        RP_EACH (name, within)
            rp_strings_intern(arena, &experiment.keep, *name);
    rp_observation before, good;
    RP_TRY(rp_lab_run(lab, arena, oracle, experiment, &before));
    if (!before.golden) return NULL;

    experiment = (rp_experiment){from.good, to.good, before.state, .keep = within,
                                 .plan.makes_truth = rp_runner_is_reference(oracle)};
    RP_TRY(rp_lab_run(lab, arena, oracle, experiment, &good));
    if (!good.golden) return NULL;
    suspect->isolated = true;
    suspect->inputs = before.state;
    suspect->oracle = oracle;
    suspect->good = good.golden;

    experiment = (rp_experiment){from.own, to.own, before.state, .keep = within};
    RP_TRY(rp_lab_run(lab, arena, &lab->subject, experiment, &suspect->alone));
    choose_checks(lab, good.state, suspect->alone.state, exact, suspect);
    /* A second hang would only cost more time. */
    return suspect->alone.golden ? rp_suspect_run_alone(lab, suspect) : NULL;
}

rp_error *rp_suspect_tighten(rp_lab *lab, rp_suspect *suspect)
{
    const json_t *outputs = json_object_get(suspect->alone.result, "outputs");
    for (size_t i = 0; i < suspect->checks.count; i++) {
        rp_output *output = &suspect->checks.items[i].output;
        uint64_t distance = rp_json_get_count(json_array_get(outputs, i), "max_ulp");
        /* A sound device may be a little way from `ref`. */
        if (distance > 1 && rp_runner_is_reference(suspect->oracle))
            output->rule = (rp_rule){.kind = RP_RULE_ULP, .ulp = distance / 2};
        else if (distance)
            output->rule = (rp_rule){.kind = RP_RULE_EXACT};
    }
    return rp_suspect_run_alone(lab, suspect);
}
