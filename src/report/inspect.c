#include "report/inspect.h"

#include "base/text.h"
#include "program/describe.h"
#include "report/terminal.h"
#include "report/text.h"

#include <inttypes.h>

enum { MOST_LINES = 20 };

const char *rp_inspect_init_name(const rp_buffer *buffer)
{
    static const char *const recipes[] = {"fill", "uniform", "normal"};
    if (!buffer->init) return NULL;
    return buffer->init->recipe ? recipes[buffer->init->recipe->kind] : "stored";
}

const char *rp_inspect_module_kind(const rp_module *module)
{
    static const char *const kinds[] = {"source", "cuda", "hip"};
    return kinds[module->kind];
}

double rp_inspect_seconds(const rp_golden *golden)
{
    double seconds = 0;
    RP_EACH (timing, golden->timings)
        seconds += timing->seconds;
    return seconds;
}

rp_inspected_output rp_inspect_output(rp_arena *arena, const rp_recording *recording, size_t index)
{
    static const rp_rule exact = {.kind = RP_RULE_EXACT};
    const rp_rule *rule = &recording->program.outputs.items[index].rule;
    rp_truth truth = rp_recording_truth(recording, index);
    if (truth.bound && rule->kind == RP_RULE_DEFAULT) rule = &truth.bound->rule;
    if (recording->program.outputs.items[index].view.type == RP_BYTES &&
        recording->program.outputs.items[index].read_as)
        rule = &exact;
    const char *digest =
        truth.values ? rp_format(arena, "%s", rp_digest_hex(&truth.values->sha256).text) : NULL;
    return (rp_inspected_output){rp_rule_text(arena, rule), digest, truth.missing};
}

static const char *buffer_text(rp_arena *arena, const rp_recording *recording, size_t index)
{
    const rp_buffer *buffer = &recording->program.buffers.items[index];
    const char *init = rp_inspect_init_name(buffer);
    return rp_format(arena, "%s: %s, %s", buffer->name,
                     rp_tensor_text(arena, buffer->type, buffer->shape), init ? init : "poisoned");
}

static const char *module_text(rp_arena *arena, const rp_recording *recording, size_t index)
{
    const rp_module *module = &recording->program.modules.items[index];
    rp_strings files = {0};
    RP_EACH (file, module->files)
        *RP_PUSH(arena, files) = file->name;
    const char *options = rp_join(arena, module->options, ", ");
    return rp_format(arena, "%s: %s%s%s", rp_inspect_module_kind(module),
                     rp_join(arena, files, ", "), *options ? "; options " : "", options);
}

static const char *extent_text(rp_arena *arena, const uint64_t extent[3])
{
    return rp_format(arena, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", extent[0], extent[1],
                     extent[2]);
}

static const char *step_text(rp_arena *arena, const rp_recording *recording, size_t index)
{
    const rp_program *program = &recording->program;
    const rp_step *step = &program->steps.items[index];
    if (step->launch)
        return rp_format(
            arena, "%zu  %s<<<%s, %s>>>", index, rp_kernel_text(arena, step->launch->kernel),
            extent_text(arena, step->launch->grid), extent_text(arena, step->launch->block));
    rp_strings words = {0};
    *RP_PUSH(arena, words) = rp_step_kind_name(step->kind);
    if (step->op) *RP_PUSH(arena, words) = step->op->name;
    if (step->from) *RP_PUSH(arena, words) = program->buffers.items[step->from->buffer].name;
    if (step->to) *RP_PUSH(arena, words) = program->buffers.items[step->to->buffer].name;
    return rp_format(arena, "%zu  %s", index, rp_join(arena, words, " "));
}

static const char *output_text(rp_arena *arena, const rp_recording *recording, size_t index)
{
    const rp_output *output = &recording->program.outputs.items[index];
    rp_inspected_output it = rp_inspect_output(arena, recording, index);
    rp_view view = rp_output_typed_view(output);
    return rp_format(arena, "%s: %s, %s; %s", output->name,
                     rp_tensor_text(arena, view.type, view.shape), it.rule,
                     it.reference ? rp_format(arena, "reference %.16s", it.reference)
                                  : rp_format(arena, "no reference: %s",
                                              it.no_reference ? it.no_reference : "none recorded"));
}

static void print_section(FILE *out, const rp_recording *recording, const char *title, size_t count,
                          const char *(*text_of)(rp_arena *, const rp_recording *, size_t))
{
    RP_SCRATCH(scratch);
    rp_print_line(out, "%s (%zu)", title, count);
    for (size_t i = 0; i < RP_MIN(count, MOST_LINES); i++)
        rp_print_line(out, "  %s", text_of(scratch, recording, i));
    if (count > MOST_LINES)
        rp_print_line(out, "  and %zu more; --json lists all", count - MOST_LINES);
}

static void print_golden(FILE *out, const rp_program *program, const rp_golden *golden)
{
    RP_SCRATCH(scratch);
    rp_print_line(out, "  %s, recorded %s, repeats %" PRIu64 "%s%s", golden->kind, golden->recorded,
                  golden->repeats,
                  golden->timings.count ? rp_format(scratch, ", %.3g s", rp_inspect_seconds(golden))
                                        : "",
                  golden->forced ? ", forced" : "");
    rp_print_stack(out, rp_stack_facts(scratch, &golden->stack), "    ");
    for (size_t i = 0; i < RP_MIN(golden->outputs.count, MOST_LINES); i++) {
        const rp_values *values = &golden->outputs.items[i];
        rp_print_line(out, "    output %s: %s%s%s", program->outputs.items[i].name,
                      rp_digest_hex(&values->sha256).text, values->varies ? ", varies" : "",
                      values->omitted ? ", digests only" : "");
    }
}

void rp_inspect_print(FILE *out, const char *path, const rp_archive *archive)
{
    RP_SCRATCH(scratch);
    const rp_recording *recording = &archive->recording;
    const rp_program *program = &recording->program;
    rp_print_line(out,
                  "%s: %s, format %" PRIu64 ", %" PRIu64 " bytes holding %" PRIu64
                  " of data, wave %" PRIu64,
                  path, program->name, (uint64_t)archive->version, archive->file_size,
                  archive->chunk_bytes, program->wave);
    if (program->incomplete) rp_print_line(out, "incomplete: %s", program->incomplete);
    RP_EACH (size, program->sizes)
        rp_print_line(out, "size %s = %" PRIu64, size->name, size->value);
    RP_EACH (skip, program->skips)
        rp_print_line(out, "skipped on %s: %s", skip->name, skip->value);
    print_section(out, recording, "buffers", program->buffers.count, buffer_text);
    print_section(out, recording, "modules", program->modules.count, module_text);
    print_section(out, recording, "steps", program->steps.count, step_text);
    print_section(out, recording, "outputs", program->outputs.count, output_text);
    if (program->calls.count)
        rp_print_line(out, "calls (%zu); --calls lists them", program->calls.count);
    rp_print_line(out, "goldens (%zu), oldest first", recording->goldens.count);
    RP_EACH (golden, recording->goldens)
        print_golden(out, program, golden);
}
