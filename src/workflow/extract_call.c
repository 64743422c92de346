#include "workflow/extract_call.h"

#include "audit/strided.h"
#include "base/file.h"
#include "exec/contents.h"
#include "ops/oracle.h"
#include "program/calls.h"
#include "program/calls_json.h"
#include "program/export.h"
#include "workflow/call_program.h"
#include "workflow/extract.h"

#include <stdlib.h>

static void add_outputs(rp_arena *arena, rp_call_tensors tensors, rp_program *program)
{
    RP_EACH (tensor, tensors)
        RP_EACH (range, tensor->ranges) {
            /* A step of their own gives them a place, even before the first. */
            *RP_PUSH(arena, program->steps) = (rp_step){RP_STEP_READ, .from = range};
            const char *name = rp_format(arena, "range.%zu", program->outputs.count);
            *RP_PUSH(arena, program->outputs) =
                (rp_output){name,
                            {*range, RP_BYTES, .shape = {&range->size, 1, 1}},
                            .after = program->steps.count - 1,
                            .expect_buffer = RP_NONE};
        }
}

/* The program up to the call, or through it. Its outputs are the ranges of the call's tensors. */
static rp_outcome run_as_far_as(rp_engine *engine, rp_case *it, uint64_t index, bool through)
{
    const rp_program whole = it->recording.program;
    const rp_call *call = &whole.calls.items[index];
    rp_call_span span = rp_call_spans(it->arena, &whole)[index];
    it->recording = (rp_recording){.program = whole};
    rp_program *part = &it->recording.program;
    part->steps.count = span.first;
    part->calls.count = part->outputs.count = 0;
    RP_UNSHARE(it->arena, part->steps);
    RP_UNSHARE(it->arena, part->outputs);
    add_outputs(it->arena, call->inputs, part);
    for (uint64_t step = span.first; through && step <= span.last; step++)
        *RP_PUSH(it->arena, part->steps) = whole.steps.items[step];
    if (through) add_outputs(it->arena, call->outputs, part);
    rp_error *error = rp_case_refresh(it);
    if (error) return *rp_engine_refuse_named(engine, it, error).items;
    return rp_engine_run_one(engine, it, rp_engine_named(engine).items,
                             (rp_trial_plan){RP_TRIAL_EXPERIMENT, .repeats = 1});
}

typedef struct {
    rp_store *store;
    const rp_values *next; /* of each range in turn */
    const char *folder;
} tensor_writer;

static rp_error *read_span(tensor_writer *self, rp_arena *arena, const rp_call_tensor *tensor,
                           uint8_t **out_bytes)
{
    uint64_t size = 0, at = 0;
    rp_call_tensor_span(tensor, &size);
    RP_TRY(rp_host_memory(arena, size, 1, out_bytes));
    RP_EACH (range, tensor->ranges) {
        rp_contents stored = rp_stored_contents(self->store, &self->next++->blob, RP_BYTES);
        RP_TRY(rp_contents_read(&stored, *out_bytes + at));
        at += range->size;
    }
    return NULL;
}

static rp_error *write_tensor(tensor_writer *self, const char *kind, const rp_call_tensor *tensor)
{
    RP_SCRATCH(scratch);
    uint8_t *span, *dense;
    const char *path;
    RP_TRY(read_span(self, scratch, tensor, &span));
    rp_strided given = rp_strided_of(tensor, span), elements = rp_strided_merged(&given);
    if (!given.data) return rp_fail(RP_INVALID, "a tensor has over %d axes", RP_STRIDED_RANK);
    size_t width = rp_type_size(tensor->type), count = rp_strided_count(&elements);
    RP_TRY(rp_host_memory(scratch, count, width, &dense));
    for (size_t i = 0; i < count; i++)
        memcpy(dense + i * width, span + rp_strided_offset(&elements, i) * width, width);
    rp_store *memory = rp_memory_store_new(scratch);
    rp_data data = {.blob = rp_memory_store_add(memory, (rp_bytes){dense, count * width})};
    RP_TRY(rp_export_path(scratch, self->folder,
                          rp_format(scratch, "%s/%s.npy", kind, tensor->name), &path));
    return rp_export_array(memory, &data, tensor->type, tensor->shape, path);
}

static rp_error *write_tensors(tensor_writer *self, const char *kind, rp_call_tensors tensors)
{
    RP_EACH (tensor, tensors)
        if (tensor->ranges.count) RP_TRY(write_tensor(self, kind, tensor));
    return NULL;
}

static rp_error *write_text(const char *folder, const char *name, const char *text)
{
    RP_SCRATCH(scratch);
    return rp_file_write(rp_format(scratch, "%s/%s", folder, name), text, strlen(text));
}

static rp_error *write_description(const rp_program *program, uint64_t call, const char *folder,
                                   const char *failure)
{
    RP_SCRATCH(scratch);
    json_t *document =
        rp_json_own(scratch, rp_call_json(program, call, rp_call_steps(scratch, program)[call]));
    if (failure) rp_json_set_text(document, "failure", failure);
    char *text = json_dumps(document, JSON_INDENT(2));
    if (!text) rp_out_of_memory();
    rp_arena_defer(scratch, free, text);
    return write_text(folder, RP_CALL_FILE, rp_format(scratch, "%s\n", text));
}

rp_error *rp_extract_call(rp_engine *engine, const rp_case *it, uint64_t call, const char *folder,
                          bool *out_has_program)
{
    RP_SCRATCH(scratch);
    const rp_program *program = &it->recording.program;
    if (call >= program->calls.count)
        return rp_fail(RP_INVALID, "it has %zu calls, which `inspect --calls` lists",
                       program->calls.count);
    const char *staging, *failure = NULL;
    RP_TRY(rp_make_folders(folder));
    RP_TRY(rp_scratch_folder(scratch, folder, &staging));
    rp_case part = rp_case_copy(it);
    rp_outcome outcome = run_as_far_as(engine, &part, call, true);
    if (outcome.result->verdict == RP_VERDICT_CRASH || outcome.result->verdict == RP_VERDICT_HANG) {
        failure = rp_verdict_name(outcome.result->verdict);
        part = rp_case_copy(it);
        outcome = run_as_far_as(engine, &part, call, false);
    }
    if (!outcome.trial_archive)
        return rp_fail(RP_FAILED, "on %s: %s", outcome.result->target, outcome.result->reason);

    rp_case_add_archive(&part, outcome.trial_archive);
    const rp_call *own = &program->calls.items[call];
    tensor_writer writer = {rp_case_store(&part),
                            outcome.trial_archive->recording.goldens.items->outputs.items, staging};
    RP_TRY(write_tensors(&writer, "inputs", own->inputs));
    if (!failure) RP_TRY(write_tensors(&writer, "outputs", own->outputs));
    RP_TRY(write_description(program, call, staging, failure));
    const char *text = rp_call_program(scratch, own, call);
    if (text) RP_TRY(write_text(staging, "program.yaml", text));
    *out_has_program = text;
    return rp_extract_move_entries(staging, folder);
}
