#include "worker/reply.h"

#include "base/text.h"
#include "result/result.h"

#include <unistd.h>

enum { LARGEST_RESULT = 256 << 20 };

static const char *const COMMANDS_KEYS[] = {
    "archive_id", "case",   "command",    "disagrees",  "implied",     "pool",      "rank",
    "resumed",    "stored", "unfinished", "reproducer", "application", "has_golden"};

static json_t *read_json(int fd)
{
    RP_SCRATCH(scratch);
    off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0 || size > LARGEST_RESULT) return NULL;
    char *text = RP_NEW(scratch, char, (size_t)size);
    return pread(fd, text, (size_t)size, 0) == size ? json_loadb(text, (size_t)size, 0, NULL)
                                                    : NULL;
}

static bool is_result(const json_t *result)
{
    const char *verdict = rp_json_get_text(result, "verdict");
    return (verdict ? rp_same_text(verdict, rp_verdict_name(rp_result_verdict(result)))
                    : json_is_null(json_object_get(result, "verdict"))) &&
           rp_json_get_text(result, "reason") &&
           json_is_object(json_object_get(result, "seconds")) &&
           json_is_array(json_object_get(result, "outputs"));
}

json_t *rp_distrust_result(int fd)
{
    json_t *result = read_json(fd);
    if (!is_result(result)) {
        json_decref(result);
        return rp_result_new();
    }
    for (size_t i = 0; i < RP_COUNT(COMMANDS_KEYS); i++)
        json_object_del(result, COMMANDS_KEYS[i]);
    return result;
}

/* As text in JSON, where bytes that are not UTF-8 have been replaced. */
static bool is_model(const json_t *identity, const char *model)
{
    RP_SCRATCH(scratch);
    return json_equal(json_object_get(identity, "device"),
                      rp_json_own(scratch, rp_json_text(model)));
}

rp_error *rp_trial_archive_validate(rp_recording *trial_archive, const rp_program *program,
                                    const json_t *identity, bool has_reference)
{
    const rp_golden *golden = trial_archive->goldens.items;
    if (!trial_archive->goldens.count || golden->forced ||
        !rp_same_text(golden->target, rp_json_get_text(identity, "target")) ||
        !rp_same_text(golden->kind, rp_json_get_text(identity, "kind")) ||
        !is_model(identity, golden->model))
        return rp_fail(RP_FAILED, "it is not one golden of this device");
    if (trial_archive->reference.count != (has_reference ? program->outputs.count : 0))
        return rp_fail(RP_FAILED, "its reference is not the one asked for");
    trial_archive->program = *program;
    return rp_recording_check(trial_archive);
}
