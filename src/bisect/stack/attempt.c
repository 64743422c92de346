#include "bisect/stack/attempt.h"

#include "base/file.h"
#include "base/text.h"
#include "bisect/stack/captures.h"
#include "diff/series.h"
#include "target/open.h"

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
static rp_strings key_of(const rp_stack_search *search, size_t stack, const char *what,
                         const char *archive)
{
    rp_arena *arena = search->arena;
    const rp_stack_entry *entry = &search->stacks.items[stack];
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

/* NULL if the stack lists no such target. "cuda" is "cuda:0". */
static rp_error *find_target(rp_stack_search *search, size_t stack, const char *name,
                             const rp_listed_target **out_target)
{
    RP_SCRATCH(scratch);
    rp_child *listing = &search->listings[stack];
    if (!listing->complaint)
        RP_TRY(rp_stack_run(search->arena, &search->stacks.items[stack],
                            words_of(scratch, "targets", (rp_strings){0}), listing));
    *out_target = NULL;
    RP_EACH (listed, listing->targets)
        if (!*out_target && (rp_same_text(listed->name, name) ||
                             rp_same_text(listed->name, rp_format(scratch, "%s:0", name)) ||
                             rp_starts_with(name, rp_format(scratch, "%s:", listed->name))))
            *out_target = listed;
    return NULL;
}

/* Left to itself, a stack whose driver is missing would pass on `cpu`. */
static rp_error *settle_target(rp_stack_search *search)
{
    rp_strings gpus = rp_split(search->arena, RP_GPU_FAMILIES, " ");
    rp_strings key = words_of(search->arena, "target", (rp_strings){0});
    const char **target = &search->target;
    if (!*target) *target = rp_journal_find(&search->journal, key).target;
    size_t count = search->stacks.count, order[] = {count - 1, 0, (count - 1) / 2};
    for (size_t i = 0; i < RP_COUNT(order); i++)
        for (size_t gpu = 0; !*target && gpu < gpus.count; gpu++) {
            const rp_listed_target *listed;
            RP_TRY(find_target(search, order[i], gpus.items[gpu], &listed));
            if (listed && listed->state != RP_LISTED_ABSENT) *target = gpus.items[gpu];
        }
    if (!*target) *target = "cpu";
    return rp_journal_add(&search->journal, key, (rp_journal_entry){.target = *target});
}

static const char *capture_folder(const rp_stack_search *search, size_t stack)
{
    char *name = rp_format(search->arena, "%zu-%.100s", stack, search->stacks.items[stack].name);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '-';
    return rp_format(search->arena, "%s/%s/",
                     search->captures ? search->captures : search->journal.folder, name);
}

rp_error *rp_stack_search_open(rp_arena *arena, rp_strings identity, rp_stack_search *search)
{
    search->arena = arena;
    search->listings = RP_NEW(arena, rp_child, search->stacks.count);
    search->baseline = SIZE_MAX;
    for (size_t stack = 0; search->captures && stack < search->stacks.count; stack++)
        RP_TRY(rp_captures_check(capture_folder(search, stack)));
    RP_TRY(rp_journal_open(arena, identity, &search->journal));
    return settle_target(search);
}

rp_pairs rp_stack_loaded(const rp_stack_search *search, size_t stack)
{
    return rp_journal_find(&search->journal, key_of(search, stack, "loaded", NULL)).facts;
}

static const char *unmet_need(rp_arena *arena, const rp_stack_entry *entry, rp_pairs facts)
{
    RP_EACH (need, entry->needs) {
        const char *value = rp_pairs_find(facts, need->name);
        if (!value || fnmatch(need->value, value, 0) != 0)
            return rp_format(arena, "it needs %s '%s', and has '%s'", need->name, need->value,
                             value ? value : "none");
    }
    return NULL;
}

/* Leaves the attempt untried if the stack can run. */
static rp_error *check_ready(rp_stack_search *search, size_t stack, rp_attempt *attempt)
{
    const rp_listed_target *target;
    RP_TRY(find_target(search, stack, search->target, &target));
    const rp_stack_entry *entry = &search->stacks.items[stack];
    const rp_child *listing = &search->listings[stack];
    *attempt = (rp_attempt){.why = listing->has_output ? NULL : listing->complaint};
    if (target && target->state == RP_LISTED_READY) {
        attempt->why = unmet_need(search->arena, entry, target->facts);
        if (!attempt->why)
            return rp_journal_add(&search->journal, key_of(search, stack, "loaded", NULL),
                                  (rp_journal_entry){.facts = target->facts});
    }
    if (target && target->reason) attempt->why = target->reason;
    if (!attempt->why) attempt->why = rp_format(search->arena, "it has no %s", search->target);
    attempt->effect = entry->needs.count ? RP_STACK_UNMET : RP_STACK_CANNOT_RUN;
    return NULL;
}

static rp_error *run_under(rp_arena *arena, const rp_stack_entry *stack, const char *target,
                           rp_strings words, const char *path, rp_child *out_child)
{
    *RP_PUSH(arena, words) = rp_format(arena, "--target=%s", target);
    *RP_PUSH(arena, words) = rp_format(arena, "%s%s", *path == '-' ? "./" : "", path);
    return rp_stack_run(arena, stack, words, out_child);
}

static rp_error *run_on_target(rp_stack_search *search, size_t stack, rp_strings words,
                               const char *path, rp_child *out_child)
{
    return run_under(search->arena, &search->stacks.items[stack], search->target, words, path,
                     out_child);
}

static rp_result *worst_result(const rp_child *child)
{
    rp_result *worst = NULL;
    RP_EACH (result, child->results)
        if (!(*result)->implied && (!worst || (*result)->verdict > worst->verdict)) worst = *result;
    return worst;
}

static rp_attempt judge(const rp_child *child)
{
    rp_result *result = worst_result(child);
    rp_attempt attempt = {RP_STACK_CANNOT_RUN, result, NULL, false};
    if (result && child->status == STATUS_FAILED)
        attempt.effect = RP_STACK_BREAKS;
    else if (result && child->status == 0)
        attempt.effect = result->verdict == RP_VERDICT_DRIFT ? RP_STACK_CHANGES : RP_STACK_SAME;
    else if (result && !rp_verdict_passes(result->verdict))
        attempt.why = result->reason;
    else
        attempt.why = child->complaint;
    return attempt;
}

/* A stack that compiles nothing at all is out of order, and is no regression. */
static rp_error *excuse_broken_compiler(rp_stack_search *search, size_t stack, rp_attempt *attempt)
{
    static const char source[] = "__global__ void one(int *x) { *x = 1; }\n";
    static const char program[] =
        "buffers: {x: {type: i32, shape: []}}\noutputs: {x: {}}\n"
        "steps: [{kernel: one, source: one.hip, block: [1], grid: [1], args: [x]}]\n";
    const char *folder = search->journal.folder;
    const char *path = rp_format(search->arena, "%s/one.yaml", folder);
    RP_TRY(rp_file_write(path, program, strlen(program)));
    RP_TRY(rp_file_write(rp_format(search->arena, "%s/one.hip", folder), source, strlen(source)));
    rp_child child;
    RP_TRY(run_on_target(search, stack, words_of(search->arena, "check", (rp_strings){0}), path,
                         &child));
    const rp_result *result = worst_result(&child);
    if (!result || result->verdict != RP_VERDICT_ERROR) return NULL;
    attempt->effect = RP_STACK_CANNOT_RUN;
    attempt->why = rp_format(search->arena, "it compiles nothing: %s", attempt->result->reason);
    return NULL;
}

static rp_error *replay(rp_stack_search *search, size_t stack, const char *archive,
                        rp_attempt *attempt)
{
    rp_strings words = words_of(search->arena, "replay", search->options.replay);
    rp_child child;
    RP_TRY(run_on_target(search, stack, words, archive, &child));
    *attempt = judge(&child);
    if (attempt->effect != RP_STACK_BREAKS || attempt->result->verdict != RP_VERDICT_ERROR)
        return NULL;
    rp_cause cause = attempt->result->cause;
    bool in_compiler = cause == RP_CAUSE_COMPILE_ERROR || cause == RP_CAUSE_BUILD_FAILED;
    return in_compiler ? excuse_broken_compiler(search, stack, attempt) : NULL;
}

static rp_error *diff_captures(rp_stack_search *search, size_t before, size_t after,
                               rp_child *out_child)
{
    rp_arena *arena = search->arena;
    rp_strings words = words_of(arena, "diff", search->options.diff);
    *RP_PUSH(arena, words) = "--";
    *RP_PUSH(arena, words) = capture_folder(search, before);
    *RP_PUSH(arena, words) = capture_folder(search, after);
    return rp_stack_run(arena, &(rp_stack_entry){.name = "diff"}, words, out_child);
}

/* Under the stack, which may be what gives a GPU. A rule says what matters, and leaves the calls no
 * say. */
static rp_error *compare_with_baseline(rp_stack_search *search, size_t stack,
                                       const rp_result *recorded, rp_child *out_child)
{
    rp_arena *arena = search->arena;
    if (search->has_rules || !rp_captures_have_tensors(capture_folder(search, search->baseline)))
        return diff_captures(search, search->baseline, stack, out_child);
    rp_strings words = words_of(arena, "check", search->options.check);
    *RP_PUSH(arena, words) =
        rp_format(arena, "--against=%s", capture_folder(search, search->baseline));
    /* With a wheel's runtime alone, the stack itself shows no GPU. */
    const char *target = rp_target_is_gpu(search->target)
                             ? search->target
                             : rp_target_family(arena, recorded->target);
    rp_stack_entry entry = search->stacks.items[stack];
    rp_captures_keep_runtime(arena, capture_folder(search, stack), &entry.environment);
    return run_under(arena, &entry, target, words, capture_folder(search, stack), out_child);
}

rp_error *rp_stack_find_captured_step(rp_stack_search *search, size_t good, size_t bad,
                                      rp_result *result)
{
    /* One with no baseline failed by itself, and has the step where it did. */
    if (good == search->baseline || !result->finding.baseline) return NULL;
    rp_child child;
    RP_TRY(diff_captures(search, good, bad, &child));
    RP_EACH (recent, child.results)
        if (rp_same_text((*recent)->archive, result->archive)) rp_take_divergence(result, *recent);
    return NULL;
}

static rp_error *capture(rp_stack_search *search, size_t stack, rp_attempt *attempt)
{
    rp_arena *arena = search->arena;
    const char *folder = capture_folder(search, stack);
    if (!search->captures) rp_remove_folder(folder);
    RP_TRY(rp_captures_clear(folder));
    rp_strings words = words_of(arena, "record", search->options.record);
    *RP_PUSH(arena, words) = rp_format(arena, "--output=%s", folder);
    *RP_PUSH(arena, words) = "--";
    rp_strings_extend(arena, &words, search->command);
    rp_child child;
    RP_TRY(rp_stack_run(search->arena, &search->stacks.items[stack], words, &child));
    RP_TRY(rp_captures_claim(folder, child.results));
    rp_attempt recorded = *attempt = judge(&child);
    bool is_first = search->baseline == SIZE_MAX;
    if (is_first && recorded.effect == RP_STACK_BREAKS)
        *attempt = (rp_attempt){RP_STACK_CANNOT_RUN, .why = recorded.result->reason};
    if (attempt->effect == RP_STACK_CANNOT_RUN || !recorded.result) {
        attempt->result = NULL;
        return NULL;
    }
    if (is_first && !search->options.diff.count) return NULL;

    /* The first is compared with itself, to learn at once of a rule that does not fit. */
    RP_TRY(is_first ? diff_captures(search, stack, stack, &child)
                    : compare_with_baseline(search, stack, recorded.result, &child));
    rp_attempt compared = judge(&child);
    bool stands = is_first
                      ? compared.result && compared.result->verdict == RP_VERDICT_INVALID
                      : recorded.effect != RP_STACK_BREAKS || compared.effect == RP_STACK_BREAKS;
    if (stands) *attempt = compared;
    return NULL;
}

/* That of a capture holds only while the files that were compared are there, unchanged. */
static rp_strings attempt_key(const rp_stack_search *search, size_t stack, const char *archive)
{
    rp_arena *arena = search->arena;
    rp_strings key = key_of(search, stack, "attempt", archive);
    if (archive) return key;
    *RP_PUSH(arena, key) = rp_format(arena, "%zu %zu", stack, search->baseline);
    *RP_PUSH(arena, key) = rp_captures_stamp(arena, capture_folder(search, stack));
    if (search->baseline != SIZE_MAX)
        *RP_PUSH(arena, key) = rp_captures_stamp(arena, capture_folder(search, search->baseline));
    return key;
}

rp_error *rp_stack_try(rp_stack_search *search, size_t stack, const char *archive,
                       rp_attempt *out_attempt)
{
    rp_strings key = attempt_key(search, stack, archive);
    rp_journal_entry saved = rp_journal_find(&search->journal, key);
    if (saved.effect >= RP_STACK_SAME && saved.effect <= RP_STACK_BREAKS && saved.result) {
        *out_attempt = (rp_attempt){(rp_stack_effect)saved.effect, saved.result, NULL, true};
        return NULL;
    }
    RP_TRY(check_ready(search, stack, out_attempt));
    if (out_attempt->effect != RP_STACK_UNTRIED) return NULL;
    RP_TRY(archive ? replay(search, stack, archive, out_attempt)
                   : capture(search, stack, out_attempt));
    /* One that could not run gets another chance next time. */
    if (out_attempt->effect < RP_STACK_SAME) return NULL;
    if (!archive) key = attempt_key(search, stack, NULL);
    saved = (rp_journal_entry){.effect = out_attempt->effect, .result = out_attempt->result};
    return rp_journal_add(&search->journal, key, saved);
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

rp_error *rp_stack_find_step(rp_stack_search *search, size_t bad, const rp_stack_entry *good,
                             const char *archive, const char *reproducer, rp_result **out_result)
{
    rp_arena *arena = search->arena;
    rp_strings key = key_of(search, bad, "step", archive);
    *out_result = rp_journal_find(&search->journal, key).result;
    rp_attempt attempt = {0};
    if (!*out_result) RP_TRY(check_ready(search, bad, &attempt));
    search->waiting |= attempt.effect == RP_STACK_UNMET;
    if (*out_result || attempt.effect != RP_STACK_UNTRIED) return NULL;

    rp_strings words = words_of(arena, "bisect", search->options.bisect);
    add_good_environment(arena, good, &search->stacks.items[bad], &words);
    if (reproducer) *RP_PUSH(arena, words) = rp_format(arena, "--output=%s", reproducer);
    rp_child child;
    RP_TRY(run_on_target(search, bad, words, archive, &child));
    *out_result = child.status == STATUS_FAILED ? worst_result(&child) : NULL;
    if (!*out_result) return NULL;
    return rp_journal_add(&search->journal, key, (rp_journal_entry){.result = *out_result});
}
