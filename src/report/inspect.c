#include "report/inspect.h"

#include "base/text.h"
#include "report/terminal.h"
#include "report/text.h"
#include "result/stack_json.h"

#include <inttypes.h>

static json_t *counts_json(const uint64_t *counts, size_t length)
{
    json_t *list = json_array();
    for (size_t i = 0; i < length; i++)
        json_array_append_new(list, rp_json_count(counts[i]));
    return list;
}

static json_t *tensor_json(const char *name, rp_type type, rp_shape shape, uint64_t size)
{
    return json_pack("{so ss so so}", "name", rp_json_text(name), "type", rp_type_name(type),
                     "shape", counts_json(shape.items, shape.count), "bytes", rp_json_count(size));
}

static json_t *buffer_json(const rp_buffer *buffer)
{
    static const char *const recipes[] = {"fill", "uniform", "normal"};
    json_t *entry = tensor_json(buffer->name, buffer->type, buffer->shape, rp_buffer_size(buffer));
    const rp_data *init = buffer->init;
    rp_json_set_text(entry, "init",
                     !init          ? NULL
                     : init->recipe ? recipes[init->recipe->kind]
                                    : "stored");
    return entry;
}

static json_t *module_json(const rp_module *module)
{
    static const char *const kinds[] = {"source", "cuda", "hip"};
    json_t *entry = json_pack("{ss s[] s[]}", "kind", kinds[module->kind], "files", "options");
    RP_EACH (file, module->files)
        rp_json_append(entry, "files", rp_json_text(file->name));
    RP_EACH (option, module->options)
        rp_json_append(entry, "options", rp_json_text(*option));
    return entry;
}

static json_t *step_json(const rp_program *program, const rp_step *step)
{
    json_t *entry = json_pack("{ss}", "kind", rp_step_kind_name(step->kind));
    if (step->from)
        rp_json_set_text(entry, "from", program->buffers.items[step->from->buffer].name);
    if (step->to) rp_json_set_text(entry, "to", program->buffers.items[step->to->buffer].name);
    if (step->op) rp_json_set_text(entry, "op", step->op->name);
    if (step->launch) {
        rp_json_set_text(entry, "kernel", step->launch->kernel);
        rp_json_set_count(entry, "module", step->launch->module);
        json_object_set_new(entry, "grid", counts_json(step->launch->grid, 3));
        json_object_set_new(entry, "block", counts_json(step->launch->block, 3));
    }
    return entry;
}

static json_t *output_json(const rp_recording *recording, size_t index)
{
    RP_SCRATCH(scratch);
    const rp_output *output = &recording->program.outputs.items[index];
    json_t *entry =
        tensor_json(output->name, output->view.type, output->view.shape, output->view.range.size);
    rp_truth truth = recording->reference.count ? recording->reference.items[index] : (rp_truth){0};
    const rp_rule *rule =
        truth.bound && output->rule.kind == RP_RULE_DEFAULT ? &truth.bound->rule : &output->rule;
    rp_json_set_text(entry, "rule", rp_rule_text(scratch, rule));
    rp_json_set_text(entry, "reference",
                     truth.values ? rp_digest_hex(&truth.values->sha256).text : NULL);
    if (truth.missing) rp_json_set_text(entry, "no_reference", truth.missing);
    return entry;
}

static json_t *golden_json(const rp_program *program, const rp_golden *golden)
{
    double seconds = 0;
    RP_EACH (timing, golden->timings)
        seconds += timing->seconds;
    json_t *entry = json_pack(
        "{so so so so so sb so* so so s[]}", "target", rp_json_text(golden->target), "kind",
        rp_json_text(golden->kind), "model", rp_json_text(golden->model), "recorded",
        rp_json_text(golden->recorded), "repeats", rp_json_count(golden->repeats), "forced",
        golden->forced, "seconds", golden->timings.count ? json_real(seconds) : NULL,
        "fingerprints", rp_json_count(golden->changes.count), "stack",
        rp_stack_json(&golden->stack), "outputs");
    for (size_t i = 0; i < golden->outputs.count; i++) {
        const rp_values *values = &golden->outputs.items[i];
        rp_json_append(entry, "outputs",
                       json_pack("{so ss sb sb}", "name",
                                 rp_json_text(program->outputs.items[i].name), "sha256",
                                 rp_digest_hex(&values->sha256).text, "varies", values->varies,
                                 "kept", !values->omitted));
    }
    return entry;
}

json_t *rp_inspect_json(const char *path, const rp_archive *archive)
{
    const rp_recording *recording = &archive->recording;
    const rp_program *program = &recording->program;
    json_t *all = json_pack(
        "{si so so so so so so s[] s[] s[] s[] s[] s[] s[]}", "version", 1, "archive",
        rp_json_text(path), "name", rp_json_text(program->name), "format_version",
        rp_json_count(archive->version), "file_bytes", rp_json_count(archive->file_size),
        "data_bytes", rp_json_count(archive->chunk_bytes), "wave", rp_json_count(program->wave),
        "sizes", "skips", "buffers", "modules", "steps", "outputs", "goldens");
    if (program->incomplete) rp_json_set_text(all, "incomplete", program->incomplete);
    RP_EACH (size, program->sizes)
        rp_json_append(all, "sizes",
                       json_pack("{so so}", "name", rp_json_text(size->name), "value",
                                 rp_json_count(size->value)));
    RP_EACH (skip, program->skips)
        rp_json_append(all, "skips",
                       json_pack("{so so}", "target", rp_json_text(skip->name), "reason",
                                 rp_json_text(skip->value)));
    RP_EACH (buffer, program->buffers)
        rp_json_append(all, "buffers", buffer_json(buffer));
    RP_EACH (module, program->modules)
        rp_json_append(all, "modules", module_json(module));
    RP_EACH (step, program->steps)
        rp_json_append(all, "steps", step_json(program, step));
    for (size_t i = 0; i < program->outputs.count; i++)
        rp_json_append(all, "outputs", output_json(recording, i));
    RP_EACH (golden, recording->goldens)
        rp_json_append(all, "goldens", golden_json(program, golden));
    return all;
}

/* A list of texts or counts. */
static const char *list_text(rp_arena *arena, const json_t *entry, const char *key)
{
    rp_strings words = {0};
    RP_JSON_EACH (item, json_object_get(entry, key))
        *RP_PUSH(arena, words) = json_is_string(item.value)
                                     ? json_string_value(item.value)
                                     : rp_format(arena, "%lld", json_integer_value(item.value));
    return rp_join(arena, words, ", ");
}

static const char *tensor_text(rp_arena *arena, const json_t *entry)
{
    return rp_format(arena, "%s: %s[%s]", rp_json_get_text(entry, "name"),
                     rp_json_get_text(entry, "type"), list_text(arena, entry, "shape"));
}

static const char *buffer_text(rp_arena *arena, const json_t *entry)
{
    const char *init = rp_json_get_text(entry, "init");
    return rp_format(arena, "%s, %s", tensor_text(arena, entry), init ? init : "poisoned");
}

static const char *module_text(rp_arena *arena, const json_t *entry)
{
    const char *options = list_text(arena, entry, "options");
    return rp_format(arena, "%s: %s%s%s", rp_json_get_text(entry, "kind"),
                     list_text(arena, entry, "files"), *options ? "; options " : "", options);
}

static const char *step_text(rp_arena *arena, const json_t *entry)
{
    const char *kernel = rp_json_get_text(entry, "kernel");
    if (kernel)
        return rp_format(arena, "%s<<<(%s), (%s)>>>", kernel, list_text(arena, entry, "grid"),
                         list_text(arena, entry, "block"));
    static const char *const keys[] = {"kind", "op", "from", "to"};
    rp_strings words = {0};
    for (size_t i = 0; i < RP_COUNT(keys); i++)
        if (rp_json_get_text(entry, keys[i]))
            *RP_PUSH(arena, words) = rp_json_get_text(entry, keys[i]);
    return rp_join(arena, words, " ");
}

static const char *output_text(rp_arena *arena, const json_t *entry)
{
    const char *missing = rp_json_get_text(entry, "no_reference");
    const char *reference = rp_json_get_text(entry, "reference");
    return rp_format(
        arena, "%s, %s; %s", tensor_text(arena, entry), rp_json_get_text(entry, "rule"),
        reference ? rp_format(arena, "reference %.16s", reference)
                  : rp_format(arena, "no reference: %s", missing ? missing : "none recorded"));
}

enum { MOST_LINES = 20 };

static void print_section(FILE *out, const json_t *description, const char *key, bool numbered,
                          const char *(*text_of)(rp_arena *, const json_t *))
{
    RP_SCRATCH(scratch);
    const json_t *list = json_object_get(description, key);
    size_t count = json_array_size(list);
    rp_print_line(out, "%s (%zu)", key, count);
    for (size_t i = 0; i < RP_MIN(count, MOST_LINES); i++)
        rp_print_line(out, "  %s%s", numbered ? rp_format(scratch, "%zu  ", i) : "",
                      text_of(scratch, json_array_get(list, i)));
    if (count > MOST_LINES)
        rp_print_line(out, "  and %zu more; --json lists all", count - MOST_LINES);
}

static void print_golden(FILE *out, const json_t *golden)
{
    RP_SCRATCH(scratch);
    const json_t *seconds = json_object_get(golden, "seconds");
    rp_print_line(out, "  %s, recorded %s, repeats %" PRIu64 "%s%s",
                  rp_json_get_text(golden, "kind"), rp_json_get_text(golden, "recorded"),
                  rp_json_get_count(golden, "repeats"),
                  seconds ? rp_format(scratch, ", %.3g s", json_real_value(seconds)) : "",
                  rp_json_get_flag(golden, "forced") ? ", forced" : "");
    rp_print_stack(out, json_object_get(golden, "stack"), "    ");
    RP_JSON_EACH (output, json_object_get(golden, "outputs"))
        if (output.at < MOST_LINES)
            rp_print_line(out, "    output %s: %s%s%s", rp_json_get_text(output.value, "name"),
                          rp_json_get_text(output.value, "sha256"),
                          rp_json_get_flag(output.value, "varies") ? ", varies" : "",
                          rp_json_get_flag(output.value, "kept") ? "" : ", digests only");
}

void rp_inspect_print(FILE *out, const json_t *description)
{
    rp_print_line(
        out,
        "%s: %s, format %" PRIu64 ", %" PRIu64 " bytes holding %" PRIu64 " of data, wave %" PRIu64,
        rp_json_get_text(description, "archive"), rp_json_get_text(description, "name"),
        rp_json_get_count(description, "format_version"),
        rp_json_get_count(description, "file_bytes"), rp_json_get_count(description, "data_bytes"),
        rp_json_get_count(description, "wave"));
    if (rp_json_get_text(description, "incomplete"))
        rp_print_line(out, "incomplete: %s", rp_json_get_text(description, "incomplete"));
    RP_JSON_EACH (size, json_object_get(description, "sizes"))
        rp_print_line(out, "size %s = %" PRIu64, rp_json_get_text(size.value, "name"),
                      rp_json_get_count(size.value, "value"));
    RP_JSON_EACH (skip, json_object_get(description, "skips"))
        rp_print_line(out, "skipped on %s: %s", rp_json_get_text(skip.value, "target"),
                      rp_json_get_text(skip.value, "reason"));
    print_section(out, description, "buffers", false, buffer_text);
    print_section(out, description, "modules", false, module_text);
    print_section(out, description, "steps", true, step_text);
    print_section(out, description, "outputs", false, output_text);
    const json_t *goldens = json_object_get(description, "goldens");
    rp_print_line(out, "goldens (%zu), oldest first", json_array_size(goldens));
    RP_JSON_EACH (golden, goldens)
        print_golden(out, golden.value);
}
