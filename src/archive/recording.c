#include "archive/recording.h"

#include "archive/frame.h"
#include "archive/schema.h"
#include "base/text.h"

const rp_golden *rp_recording_find_golden(const rp_recording *recording, const char *kind,
                                          const char *model)
{
    const rp_golden *of_kind = NULL, *of_model = NULL;
    RP_EACH (golden, recording->goldens) {
        if (!rp_same_text(golden->kind, kind)) continue;
        of_kind = golden;
        if (rp_same_text(golden->model, model)) of_model = golden;
    }
    return of_model ? of_model : of_kind;
}

bool rp_truth_read_unwritten(const rp_truth *truth)
{
    return truth->missing && rp_starts_with(truth->missing, RP_READ_UNWRITTEN);
}

const rp_golden *rp_recording_newest_golden(const rp_recording *recording)
{
    const rp_golden *newest = NULL;
    RP_EACH (golden, recording->goldens)
        if (!rp_same_text(golden->target, "ref")) newest = golden;
    return newest;
}

uint64_t rp_golden_first_varying_step(const rp_golden *golden)
{
    RP_EACH (change, golden->changes)
        if (change->varies) return change->step;
    return RP_NONE;
}

bool rp_program_equal(const rp_program *a, const rp_program *b)
{
    RP_WORKSPACE(workspace);
    size_t at;
    rp_codec_save(&rp_program_schema, a, &workspace->content);
    return rp_codec_saves_as(&rp_program_schema, b, rp_space_bytes(workspace->content), &at);
}

static rp_error *forget_unknown(void *context, const rp_schema *schema, const void *object)
{
    (void)context;
    *(rp_bytes *)((char *)object + schema->unknown_offset) = (rp_bytes){0};
    return NULL;
}

static rp_error *copy_known(rp_arena *arena, const rp_program *program, rp_program *out_copy)
{
    RP_WORKSPACE(workspace);
    rp_codec_save(&rp_program_schema, program, &workspace->content);
    RP_TRY(rp_codec_load(arena, &rp_program_schema, rp_space_bytes(workspace->content), false,
                         out_copy));
    return rp_codec_walk(&rp_program_schema, out_copy, forget_unknown, NULL);
}

bool rp_program_equal_as_known(const rp_program *a, const rp_program *b)
{
    if (rp_program_equal(a, b)) return true;
    RP_SCRATCH(scratch);
    rp_program known[2] = {0};
    rp_error *error =
        rp_error_first(copy_known(scratch, a, &known[0]), copy_known(scratch, b, &known[1]));
    bool equal = !error && rp_program_equal(&known[0], &known[1]);
    rp_error_free(error);
    return equal;
}

const char *rp_golden_model_file_name(rp_arena *arena, const rp_golden *golden)
{
    enum { LONGEST = 100 };
    char *name = RP_NEW(arena, char, LONGEST + 2);
    size_t length = 0;
    bool gap = false;
    for (const char *at = golden->model; at && *at && length < LONGEST; at++) {
        bool plain = (*at >= '0' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z');
        if (plain && gap && length) name[length++] = '-';
        if (plain) name[length++] = *at;
        gap = !plain;
    }
    return length ? name : "unknown";
}

typedef struct {
    rp_blob_visit *visit;
    void *context;
    const rp_blob *not_stored; /* set by its owner, which is visited just before */
} blob_walk;

static rp_error *visit_struct(void *context, const rp_schema *schema, const void *object)
{
    blob_walk *walk = context;
    if (schema == &rp_data_schema && ((const rp_data *)object)->recipe)
        walk->not_stored = &((const rp_data *)object)->blob;
    if (schema == &rp_values_schema && ((const rp_values *)object)->omitted)
        walk->not_stored = &((const rp_values *)object)->blob;
    if (schema != &rp_blob_schema) return NULL;
    bool stored = object != walk->not_stored;
    walk->not_stored = NULL;
    return walk->visit(walk->context, object, stored);
}

/* Calls are many, and have none. */
static rp_error *walk_for_blobs(const rp_recording *recording, rp_visit *visit, void *context)
{
    rp_recording rest = *recording;
    rest.program.calls.count = 0;
    return rp_codec_walk(&rp_recording_schema, &rest, visit, context);
}

rp_error *rp_recording_each_blob(const rp_recording *recording, rp_blob_visit *visit, void *context)
{
    return walk_for_blobs(recording, visit_struct, &(blob_walk){visit, context, NULL});
}

static rp_error *add_size(void *total, const rp_schema *schema, const void *object)
{
    if (schema == &rp_blob_schema) *(uint64_t *)total += ((const rp_blob *)object)->size;
    if (schema == &rp_values_schema && ((const rp_values *)object)->omitted)
        *(uint64_t *)total -= ((const rp_values *)object)->blob.size;
    return NULL;
}

uint64_t rp_recording_data_size(const rp_recording *recording)
{
    uint64_t total = 0;
    walk_for_blobs(recording, add_size, &total);
    return total;
}
