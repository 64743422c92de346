#include "worker/reply.h"

#include "base/file.h"
#include "base/text.h"
#include "result/result_json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_RESULT = 256 << 20 };

static const char *const CAUSE_NAMES[] = {NULL,        "skip_asked",    "no_memory",
                                          "no_device", "compile_error", "build_failed"};

/* The reply as it is in its file. Nothing outside this table gets through. */
typedef struct {
    rp_result result;
    bool decided;
    rp_reply rest;
} message;

// clang-format off
static const rp_json_table message_json = RP_JSON_TABLE(message,
    RP_JSON_NAME(message, "verdict", result.verdict, RP_VERDICT_NAMES, RP_IF(message, decided),
                 .unset = RP_VERDICT_ERROR),
    RP_JSON_NAME(message, "cause", result.cause, CAUSE_NAMES, RP_IF_SET),
    RP_JSON_MEMBERS(message, result, rp_trial_result_json),
    RP_JSON_VALUE(message, "sealed", rest.report.sealed, RP_IF_SET),
    RP_JSON_VALUE(message, "compiler_seconds", rest.report.compiler_seconds, RP_IF_SET),
    RP_JSON_VALUE(message, "untimed", rest.report.untimed, RP_IF_SET),
    RP_JSON_VALUE(message, "target", rest.identity.family, RP_IF_SET),
    RP_JSON_VALUE(message, "kind", rest.identity.kind, RP_IF_SET),
    RP_JSON_VALUE(message, "device", rest.identity.model, RP_IF_SET),
    RP_JSON_VALUE(message, "address", rest.identity.address, RP_IF_SET),
    RP_JSON_VALUE(message, "wave", rest.identity.wave, RP_IF_SET),
    RP_JSON_VALUE(message, "devices", rest.identity.devices, RP_IF_SET),
    RP_JSON_VALUE(message, "memory", rest.identity.memory, RP_IF_SET),
    RP_JSON_VALUE(message, "block_memory", rest.identity.block_memory, RP_IF_SET),
    RP_JSON_OBJECTS(message, "stack", rest.identity.stack, rp_fact_json, RP_IF_SET));
// clang-format on

void rp_reply_write(int fd, const rp_reply *reply)
{
    RP_SCRATCH(scratch);
    message it = {*reply->report.result, !reply->report.result->undecided, *reply};
    char *text = json_dumps(rp_json_own(scratch, rp_json_encode(&message_json, &it)), JSON_COMPACT);
    if (!text || ftruncate(fd, 0)) rp_out_of_memory();
    rp_error_free(rp_write_at(fd, text, strlen(text), 0));
    free(text);
}

static json_t *read_json(int fd)
{
    RP_SCRATCH(scratch);
    off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0 || size > LARGEST_RESULT) return NULL;
    char *text = RP_NEW(scratch, char, (size_t)size);
    return pread(fd, text, (size_t)size, 0) == size ? json_loadb(text, (size_t)size, 0, NULL)
                                                    : NULL;
}

rp_reply rp_reply_read(rp_arena *arena, int fd)
{
    RP_SCRATCH(scratch);
    rp_result *result = rp_result_new(arena);
    message it = {.result = *result};
    rp_json_decode(arena, &message_json, rp_json_own(scratch, read_json(fd)), RP_DROP_UNKNOWN_KEYS,
                   &it);
    *result = it.result;
    result->undecided = !it.decided;
    it.rest.report.result = result;
    return it.rest;
}

/* As text in JSON, where bytes that are not UTF-8 have been replaced. */
static bool is_model(const rp_identity *identity, const char *model)
{
    RP_SCRATCH(scratch);
    return rp_same_text(identity->model,
                        json_string_value(rp_json_own(scratch, rp_json_text(model))));
}

rp_error *rp_trial_archive_validate(rp_recording *handed_back, const rp_program *program,
                                    const rp_identity *identity, bool has_reference)
{
    const rp_golden *golden = handed_back->goldens.items;
    if (!handed_back->goldens.count || golden->forced ||
        !rp_same_text(golden->target, identity->family) ||
        !rp_same_text(golden->kind, identity->kind) || !is_model(identity, golden->model))
        return rp_fail(RP_FAILED, "it is not one golden of this device");
    if (handed_back->reference.count != (has_reference ? program->outputs.count : 0))
        return rp_fail(RP_FAILED, "its reference is not the one asked for");
    handed_back->program = *program;
    return rp_recording_check(handed_back);
}
