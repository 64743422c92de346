#include "bisect/stack/stack_trial.h"

#include "base/file.h"
#include "base/text.h"
#include "bisect/stack/captures.h"
#include "diff/series.h"
#include "result/result.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_FAILED = 1 };

static rp_strings words_of(rp_arena *arena, const char *command, rp_strings options)
{
    rp_strings words = {0};
    *RP_PUSH(arena, words) = command;
    rp_strings_extend(arena, &words, options);
    return words;
}

static const char *assignment(rp_arena *arena, const char *name, const char *value)
{
    return value ? rp_format(arena, "%s=%s", name, value) : name;
}

/* An entry of the journal holds for this stack and this archive as they are now. */
static rp_strings key_of(const rp_stack_lab *lab, size_t stack, const char *what,
                         const char *archive)
{
    rp_arena *arena = lab->arena;
    const rp_stack_entry *entry = &lab->plan.stacks.items[stack];
    rp_strings key = words_of(arena, what, entry->launcher);
    *RP_PUSH(arena, key) = entry->name;
    RP_EACH (variable, entry->environment)
        *RP_PUSH(arena, key) = assignment(arena, variable->name, variable->value);
    RP_EACH (need, entry->needs)
        *RP_PUSH(arena, key) = assignment(arena, need->name, need->value);
    if (archive)
        *RP_PUSH(arena, key) = rp_format(arena, "%s %s", archive, rp_file_stamp(arena, archive));
    return key;
}

static rp_error *probe(rp_stack_lab *lab, size_t stack, json_t **out_probe)
{
    if (!lab->probes[stack]) {
        rp_child child;
        RP_TRY(rp_stack_run(lab->arena, &lab->plan.stacks.items[stack],
                            words_of(lab->arena, "targets", (rp_strings){0}), &child));
        lab->probes[stack] =
            child.document ? child.document
                           : rp_json_own(lab->arena, json_pack("{so}", "reason",
                                                               rp_json_text(child.complaint)));
    }
    *out_probe = lab->probes[stack];
    return NULL;
}

/* "cuda" is "cuda:0". */
static const json_t *find_target(const json_t *probe, const char *target)
{
    RP_SCRATCH(scratch);
    RP_JSON_EACH (entry, json_object_get(probe, "targets")) {
        const char *name = rp_json_get_text(entry.value, "target");
        if (name &&
            (rp_same_text(name, target) || rp_same_text(name, rp_format(scratch, "%s:0", target)) ||
             rp_starts_with(target, rp_format(scratch, "%s:", name))))
            return entry.value;
    }
    return NULL;
}

/* Left to itself, a stack whose driver is missing would pass on `cpu`. */
static rp_error *settle_target(rp_stack_lab *lab)
{
    static const char *const gpus[] = {"hip", "cuda"};
    rp_strings key = words_of(lab->arena, "target", (rp_strings){0});
    const char **target = &lab->plan.target;
    if (!*target) *target = json_string_value(rp_journal_find(&lab->journal, key));
    size_t count = lab->plan.stacks.count, order[] = {count - 1, 0, (count - 1) / 2};
    for (size_t i = 0; !*target && i < RP_COUNT(order); i++) {
        json_t *answer;
        RP_TRY(probe(lab, order[i], &answer));
        for (size_t gpu = 0; !*target && gpu < RP_COUNT(gpus); gpu++) {
            const char *state = rp_json_get_text(find_target(answer, gpus[gpu]), "state");
            if (state && !rp_same_text(state, "absent")) *target = gpus[gpu];
        }
    }
    *target = rp_format(lab->arena, "%s", *target ? *target : "cpu");
    return rp_journal_add(&lab->journal, key, rp_json_own(lab->arena, json_string(*target)));
}

static const char *capture_folder(const rp_stack_lab *lab, size_t stack)
{
    char *name = rp_format(lab->arena, "%zu-%.100s", stack, lab->plan.stacks.items[stack].name);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '-';
    return rp_format(lab->arena, "%s/%s/",
                     lab->plan.captures ? lab->plan.captures : lab->journal.folder, name);
}

rp_error *rp_stack_lab_open(rp_arena *arena, rp_stack_plan plan, rp_strings identity,
                            rp_stack_lab *out_lab)
{
    *out_lab = (rp_stack_lab){.arena = arena,
                              .plan = plan,
                              .probes = RP_NEW(arena, json_t *, plan.stacks.count),
                              .baseline = SIZE_MAX};
    for (size_t stack = 0; plan.captures && stack < plan.stacks.count; stack++)
        RP_TRY(rp_captures_check(capture_folder(out_lab, stack)));
    RP_TRY(rp_journal_open(arena, identity, &out_lab->journal));
    return settle_target(out_lab);
}

const json_t *rp_stack_loaded(const rp_stack_lab *lab, size_t stack)
{
    return rp_journal_find(&lab->journal, key_of(lab, stack, "loaded", NULL));
}

static const char *unmet_need(rp_arena *arena, const rp_stack_entry *entry, const json_t *facts)
{
    RP_EACH (need, entry->needs) {
        const char *value = NULL;
        RP_JSON_EACH (fact, facts)
            if (rp_same_text(rp_json_get_text(fact.value, "what"), need->name))
                value = rp_json_get_text(fact.value, "value");
        if (!value || fnmatch(need->value, value, 0) != 0)
            return rp_format(arena, "it needs %s '%s', and has '%s'", need->name, need->value,
                             value ? value : "none");
    }
    return NULL;
}

/* Leaves the trial untried if the stack can run. */
static rp_error *check_ready(rp_stack_lab *lab, size_t stack, rp_stack_trial *trial)
{
    json_t *answer;
    RP_TRY(probe(lab, stack, &answer));
    const json_t *target = find_target(answer, lab->plan.target);
    const rp_stack_entry *entry = &lab->plan.stacks.items[stack];
    json_t *facts = json_object_get(target, "stack");
    *trial = (rp_stack_trial){.why = rp_json_get_text(target ? target : answer, "reason")};
    if (!facts && !trial->why) trial->why = rp_format(lab->arena, "it has no %s", lab->plan.target);
    if (facts) trial->why = unmet_need(lab->arena, entry, facts);
    if (!trial->why)
        return rp_journal_add(&lab->journal, key_of(lab, stack, "loaded", NULL), facts);
    trial->state = entry->needs.count ? RP_STACK_UNMET : RP_STACK_CANNOT_RUN;
    return NULL;
}

static rp_error *run_on_target(rp_stack_lab *lab, size_t stack, rp_strings words, const char *path,
                               rp_child *out_child)
{
    *RP_PUSH(lab->arena, words) = rp_format(lab->arena, "--target=%s", lab->plan.target);
    *RP_PUSH(lab->arena, words) = rp_format(lab->arena, "%s%s", *path == '-' ? "./" : "", path);
    return rp_stack_run(lab->arena, &lab->plan.stacks.items[stack], words, out_child);
}

static json_t *worst_result(const rp_child *child)
{
    json_t *worst = NULL;
    RP_JSON_EACH (result, json_object_get(child->document, "results"))
        if (!rp_json_get_flag(result.value, "implied") &&
            (!worst || rp_result_verdict(result.value) > rp_result_verdict(worst)))
            worst = result.value;
    return worst;
}

static rp_stack_trial judge(const rp_child *child)
{
    json_t *result = worst_result(child);
    rp_verdict verdict = rp_result_verdict(result);
    rp_stack_trial trial = {RP_STACK_CANNOT_RUN, result, NULL, false};
    if (result && child->status == STATUS_FAILED)
        trial.state = RP_STACK_BREAKS;
    else if (result && child->status == 0)
        trial.state = verdict == RP_VERDICT_DRIFT ? RP_STACK_CHANGES : RP_STACK_SAME;
    else if (result && !rp_verdict_passes(verdict))
        trial.why = rp_json_get_text(result, "reason");
    else
        trial.why = child->complaint;
    return trial;
}

/* A stack that compiles nothing at all is out of order, and is no regression. */
static rp_error *excuse_broken_compiler(rp_stack_lab *lab, size_t stack, rp_stack_trial *trial)
{
    static const char source[] = "__global__ void one(int *x) { *x = 1; }\n";
    static const char program[] =
        "buffers: {x: {type: i32, shape: []}}\noutputs: {x: {}}\n"
        "steps: [{kernel: one, source: one.hip, block: [1], grid: [1], args: [x]}]\n";
    const char *path = rp_format(lab->arena, "%s/one.yaml", lab->journal.folder);
    RP_TRY(rp_file_write(path, program, strlen(program)));
    RP_TRY(rp_file_write(rp_format(lab->arena, "%s/one.hip", lab->journal.folder), source,
                         strlen(source)));
    rp_child child;
    RP_TRY(run_on_target(lab, stack, words_of(lab->arena, "check", (rp_strings){0}), path, &child));
    const json_t *result = worst_result(&child);
    if (!result || rp_result_verdict(result) != RP_VERDICT_ERROR) return NULL;
    trial->state = RP_STACK_CANNOT_RUN;
    trial->why =
        rp_format(lab->arena, "it compiles nothing: %s", rp_json_get_text(trial->result, "reason"));
    return NULL;
}

static rp_error *replay(rp_stack_lab *lab, size_t stack, const char *archive, rp_stack_trial *trial)
{
    rp_child child;
    RP_TRY(run_on_target(lab, stack, words_of(lab->arena, "replay", lab->plan.options.replay),
                         archive, &child));
    *trial = judge(&child);
    if (trial->state != RP_STACK_BREAKS || rp_result_verdict(trial->result) != RP_VERDICT_ERROR ||
        !rp_starts_with(rp_json_get_text(trial->result, "reason"), "compiling"))
        return NULL;
    return excuse_broken_compiler(lab, stack, trial);
}

static rp_error *diff_captures(rp_stack_lab *lab, size_t before, size_t after, rp_child *out_child)
{
    rp_arena *arena = lab->arena;
    rp_strings words = words_of(arena, "diff", lab->plan.options.diff);
    *RP_PUSH(arena, words) = "--";
    *RP_PUSH(arena, words) = capture_folder(lab, before);
    *RP_PUSH(arena, words) = capture_folder(lab, after);
    return rp_stack_run(arena, &(rp_stack_entry){.name = "diff"}, words, out_child);
}

rp_error *rp_stack_find_captured_step(rp_stack_lab *lab, size_t good, size_t bad, json_t *result)
{
    /* One with no baseline failed by itself, and has the step where it did. */
    if (good == lab->baseline || !rp_json_get_text(result, "baseline")) return NULL;
    rp_child child;
    RP_TRY(diff_captures(lab, good, bad, &child));
    RP_JSON_EACH (lately, json_object_get(child.document, "results"))
        if (json_equal(json_object_get(lately.value, "archive"),
                       json_object_get(result, "archive")))
            rp_take_divergence(result, lately.value);
    return NULL;
}

static rp_error *capture(rp_stack_lab *lab, size_t stack, rp_stack_trial *trial)
{
    rp_arena *arena = lab->arena;
    const char *folder = capture_folder(lab, stack);
    if (!lab->plan.captures) rp_remove_folder(folder);
    RP_TRY(rp_captures_clear(folder));
    rp_strings words = words_of(arena, "record", lab->plan.options.record);
    *RP_PUSH(arena, words) = rp_format(arena, "--output=%s", folder);
    *RP_PUSH(arena, words) = "--";
    rp_strings_extend(arena, &words, lab->plan.command);
    rp_child child;
    RP_TRY(rp_stack_run(arena, &lab->plan.stacks.items[stack], words, &child));
    RP_TRY(rp_captures_claim(folder, child.document));
    rp_stack_trial recorded = judge(&child);
    bool is_first = lab->baseline == SIZE_MAX;
    if (is_first && recorded.state == RP_STACK_BREAKS)
        recorded.why = rp_json_get_text(recorded.result, "reason");
    if (recorded.state == RP_STACK_CANNOT_RUN || (is_first && recorded.state == RP_STACK_BREAKS)) {
        *trial = (rp_stack_trial){RP_STACK_CANNOT_RUN, .why = recorded.why};
        return NULL;
    }
    *trial = recorded;
    if (is_first && !lab->plan.options.diff.count) return NULL;

    /* The first is compared with itself, to learn at once of a rule that does not fit. */
    RP_TRY(diff_captures(lab, is_first ? stack : lab->baseline, stack, &child));
    rp_stack_trial compared = judge(&child);
    bool stands = is_first
                      ? compared.result && rp_result_verdict(compared.result) == RP_VERDICT_INVALID
                      : recorded.state != RP_STACK_BREAKS || compared.state == RP_STACK_BREAKS;
    if (stands) *trial = compared;
    return NULL;
}

/* That of a capture holds only while the files that were compared are there, unchanged. */
static rp_strings trial_key(const rp_stack_lab *lab, size_t stack, const char *archive)
{
    rp_arena *arena = lab->arena;
    rp_strings key = key_of(lab, stack, "trial", archive);
    if (archive) return key;
    *RP_PUSH(arena, key) = rp_format(arena, "%zu %zu", stack, lab->baseline);
    *RP_PUSH(arena, key) = rp_captures_stamp(arena, capture_folder(lab, stack));
    if (lab->baseline != SIZE_MAX)
        *RP_PUSH(arena, key) = rp_captures_stamp(arena, capture_folder(lab, lab->baseline));
    return key;
}

rp_error *rp_stack_try(rp_stack_lab *lab, size_t stack, const char *archive,
                       rp_stack_trial *out_trial)
{
    rp_strings key = trial_key(lab, stack, archive);
    const json_t *saved = rp_journal_find(&lab->journal, key);
    uint64_t state = rp_json_get_count(saved, "state");
    if (state >= RP_STACK_SAME && state <= RP_STACK_BREAKS && json_object_get(saved, "result")) {
        *out_trial =
            (rp_stack_trial){(rp_stack_state)state, json_object_get(saved, "result"), NULL, true};
        return NULL;
    }
    RP_TRY(check_ready(lab, stack, out_trial));
    if (out_trial->state != RP_STACK_UNTRIED) return NULL;
    RP_TRY(archive ? replay(lab, stack, archive, out_trial) : capture(lab, stack, out_trial));
    /* One that could not run gets another chance next time. */
    if (out_trial->state < RP_STACK_SAME) return NULL;
    if (!archive) key = trial_key(lab, stack, NULL);
    json_t *entry = json_pack("{si sO}", "state", out_trial->state, "result", out_trial->result);
    return rp_journal_add(&lab->journal, key, rp_json_own(lab->arena, entry));
}

/* The options that take a process from under the bad stack to under the good one. */
static void add_good_environment(rp_arena *arena, const rp_stack_entry *good,
                                 const rp_stack_entry *bad, rp_strings *words)
{
    if (!good || good->needs.count ||
        !rp_same_text(rp_join(arena, good->launcher, "\n"), rp_join(arena, bad->launcher, "\n")))
        return;
    RP_EACH (variable, bad->environment)
        *RP_PUSH(arena, *words) = rp_format(
            arena, "--good-env=%s", assignment(arena, variable->name, getenv(variable->name)));
    RP_EACH (variable, good->environment)
        *RP_PUSH(arena, *words) =
            rp_format(arena, "--good-env=%s", assignment(arena, variable->name, variable->value));
}

rp_error *rp_stack_find_step(rp_stack_lab *lab, size_t bad, const rp_stack_entry *good,
                             const char *archive, const char *reproducer, json_t **out_result)
{
    rp_arena *arena = lab->arena;
    rp_strings key = key_of(lab, bad, "step", archive);
    *out_result = rp_journal_find(&lab->journal, key);
    rp_stack_trial trial = {0};
    if (!*out_result) RP_TRY(check_ready(lab, bad, &trial));
    lab->waiting |= trial.state == RP_STACK_UNMET;
    if (*out_result || trial.state != RP_STACK_UNTRIED) return NULL;

    rp_strings words = words_of(arena, "bisect", lab->plan.options.bisect);
    add_good_environment(arena, good, &lab->plan.stacks.items[bad], &words);
    if (reproducer) *RP_PUSH(arena, words) = rp_format(arena, "--output=%s", reproducer);
    rp_child child;
    RP_TRY(run_on_target(lab, bad, words, archive, &child));
    *out_result = child.status == STATUS_FAILED ? worst_result(&child) : NULL;
    return *out_result ? rp_journal_add(&lab->journal, key, *out_result) : NULL;
}
