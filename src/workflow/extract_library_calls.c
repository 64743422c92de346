#include "workflow/extract_library_calls.h"

#include "base/file.h"
#include "ops/library_tokens.h"
#include "program/library_calls.h"
#include "workflow/extract.h"
#include "workflow/library_program.h"

#include <inttypes.h>
#include <string.h>

/* Calls are alike if their programs would differ only in their data. */
static rp_distinct_calls find_distinct(rp_arena *arena, const rp_program *program)
{
    RP_SCRATCH(scratch);
    rp_distinct_calls all = {0};
    rp_names *places = rp_names_new(scratch);
    RP_EACH (call, program->calls) {
        if (!rp_library_operation(call)) continue;
        const char *token = rp_library_call_token(scratch, call);
        bool adds =
            rp_call_find_tensor(call->inputs, "c") || rp_call_find_tensor(call->inputs, "bias");
        const char *key = rp_format(scratch, "%s %d", token ? token : call->name,
                                    adds && token && rp_starts_with(token, "gemm"));
        uintptr_t place = (uintptr_t)rp_names_find(places, key); /* from 1 */
        if (!place) {
            *RP_PUSH(arena, all) = (rp_distinct_call){(uint64_t)(call - program->calls.items),
                                                      .token = rp_copy_text(arena, token)};
            rp_names_set(places, key, (const void *)(place = all.count));
        }
        all.items[place - 1].alike++;
    }
    return all;
}

static rp_error *write_program(const rp_fetched *fetched, const rp_fetched_call *call,
                               const char *folder, bool *out_written)
{
    RP_SCRATCH(scratch);
    rp_strided *inputs;
    const char *text, *name = rp_format(scratch, "call-%" PRIu64, call->index);
    RP_TRY(rp_fetched_tensors(scratch, fetched, call, false, &inputs));
    RP_TRY(rp_library_program(scratch, call, inputs, folder, name, &text));
    *out_written = text;
    return text ? rp_file_write(rp_format(scratch, "%s/%s.yaml", folder, name), text, strlen(text))
                : NULL;
}

rp_error *rp_extract_library_calls(rp_engine *engine, const rp_case *it, const char *folder,
                                   rp_distinct_calls *out_calls)
{
    RP_SCRATCH(scratch);
    rp_indices wanted = {0};
    *out_calls = find_distinct(it->arena, &it->recording.program);
    RP_EACH (distinct, *out_calls)
        if (distinct->token) *RP_PUSH(scratch, wanted) = distinct->call;
    if (!wanted.count)
        return rp_fail(RP_INVALID, out_calls->count
                                       ? "no operator does what its libraries' calls do"
                                       : "it has no calls of libraries");
    const char *staging;
    rp_fetched fetched;
    RP_TRY(rp_make_folders(folder));
    RP_TRY(rp_scratch_folder(scratch, folder, &staging));
    RP_TRY(rp_fetch_calls(engine, it, wanted, false, &fetched));
    const rp_fetched_call *next = fetched.calls.items;
    RP_EACH (distinct, *out_calls) {
        bool is_written = false;
        if (distinct->token) RP_TRY(write_program(&fetched, next++, staging, &is_written));
        if (is_written)
            distinct->program =
                rp_format(it->arena, "%s/call-%" PRIu64 ".yaml", folder, distinct->call);
    }
    return rp_extract_move_entries(staging, folder);
}
