#include "report/inspect_json.h"

#include "report/inspect.h"
#include "result/result_json.h"

static json_t *tensor_json(const char *name, rp_type type, rp_shape shape, uint64_t size)
{
    return json_pack("{so ss so so}", "name", rp_json_text(name), "type", rp_type_name(type),
                     "shape", rp_json_counts(shape.items, shape.count), "bytes",
                     rp_json_count(size));
}

static json_t *buffer_json(const rp_buffer *buffer)
{
    json_t *entry = tensor_json(buffer->name, buffer->type, buffer->shape, rp_buffer_size(buffer));
    rp_json_set_text(entry, "init", rp_inspect_init_name(buffer));
    return entry;
}

static json_t *module_json(const rp_module *module)
{
    json_t *entry = json_pack("{ss s[] so}", "kind", rp_inspect_module_kind(module), "files",
                              "options", rp_json_texts(module->options));
    RP_EACH (file, module->files)
        rp_json_append(entry, "files", rp_json_text(file->name));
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
        json_object_set_new(entry, "grid", rp_json_counts(step->launch->grid, 3));
        json_object_set_new(entry, "block", rp_json_counts(step->launch->block, 3));
    }
    return entry;
}

static json_t *output_json(const rp_recording *recording, size_t index)
{
    RP_SCRATCH(scratch);
    const rp_output *output = &recording->program.outputs.items[index];
    rp_view view = rp_output_typed_view(output);
    json_t *entry = tensor_json(output->name, view.type, view.shape, view.range.size);
    rp_inspected_output it = rp_inspect_output(scratch, recording, index);
    rp_json_set_text(entry, "rule", it.rule);
    rp_json_set_text(entry, "reference", it.reference);
    if (it.no_reference) rp_json_set_text(entry, "no_reference", it.no_reference);
    return entry;
}

static json_t *golden_json(const rp_program *program, const rp_golden *golden)
{
    RP_SCRATCH(scratch);
    json_t *entry =
        json_pack("{so so so so so sb so* so s[] s[]}", "target", rp_json_text(golden->target),
                  "kind", rp_json_text(golden->kind), "model", rp_json_text(golden->model),
                  "recorded", rp_json_text(golden->recorded), "repeats",
                  rp_json_count(golden->repeats), "forced", golden->forced, "seconds",
                  golden->timings.count ? json_real(rp_inspect_seconds(golden)) : NULL,
                  "fingerprints", rp_json_count(golden->changes.count), "stack", "outputs");
    rp_pairs facts = rp_stack_facts(scratch, &golden->stack);
    RP_EACH (fact, facts)
        rp_json_append(entry, "stack", rp_json_encode(&rp_fact_json, fact));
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
        "{so so so so so so s[] s[] s[] s[] s[] s[] s[]}", "archive", rp_json_text(path), "name",
        rp_json_text(program->name), "format_version", rp_json_count(archive->version),
        "file_bytes", rp_json_count(archive->file_size), "data_bytes",
        rp_json_count(archive->chunk_bytes), "wave", rp_json_count(program->wave), "sizes", "skips",
        "buffers", "modules", "steps", "outputs", "goldens");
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
