#include "bisect/stack/journal.h"

#include "base/digest.h"
#include "base/file.h"
#include "result/result_json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off
static const rp_json_table entry_json = RP_JSON_TABLE(rp_journal_entry,
    RP_JSON_VALUE(rp_journal_entry, "target", target, RP_IF_SET),
    RP_JSON_OBJECTS(rp_journal_entry, "facts", facts, rp_fact_json, RP_IF_SET),
    RP_JSON_VALUE(rp_journal_entry, "effect", effect, RP_IF_SET),
    RP_JSON_POINTER(rp_journal_entry, "result", result, rp_result_json, RP_IF_SET));
// clang-format on

static rp_digest_text digest_of(const char *first, rp_strings words)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add_text(hasher, first);
    RP_EACH (word, words)
        rp_hasher_add_text(hasher, *word);
    rp_digest digest = rp_hasher_end(hasher);
    return rp_digest_hex(&digest);
}

rp_error *rp_journal_open(rp_arena *arena, rp_strings words, rp_journal *out_journal)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || *state != '/')
        state = home && *home ? rp_format(arena, "%s/.local/state", home) : rp_temporary_root();
    char *here = get_current_dir_name();
    const char *folder =
        rp_format(arena, "%s/reprise/bisect-%.16s", state, digest_of(here ? here : "", words).text);
    free(here);
    RP_TRY(rp_wrap(rp_make_private_folder(folder), "saving progress (XDG_STATE_HOME says where)"));
    const char *file = rp_format(arena, "%s/progress.json", folder);
    json_t *entries = json_load_file(file, 0, NULL);
    *out_journal =
        (rp_journal){arena, folder, file, rp_json_own(arena, entries ? entries : json_object())};
    return NULL;
}

rp_journal_entry rp_journal_find(const rp_journal *journal, rp_strings key)
{
    rp_journal_entry entry = {0};
    const json_t *json = json_object_get(journal->entries, digest_of("", key).text);
    rp_json_decode(journal->arena, &entry_json, json, RP_KEEP_UNKNOWN_KEYS, &entry);
    return entry;
}

rp_error *rp_journal_add(rp_journal *journal, rp_strings key, rp_journal_entry entry)
{
    RP_SCRATCH(scratch);
    json_object_set_new(journal->entries, digest_of("", key).text,
                        rp_json_encode(&entry_json, &entry));
    char *text = json_dumps(journal->entries, JSON_COMPACT);
    if (!text) rp_out_of_memory();
    rp_arena_defer(scratch, free, text);
    rp_draft *draft;
    RP_TRY(rp_draft_begin(scratch, journal->file, &draft));
    RP_TRY(rp_wrap(rp_write_at(draft->fd, text, strlen(text), 0), "%s", draft->path));
    return rp_draft_commit(draft, true);
}

void rp_journal_discard(const rp_journal *journal)
{
    rp_remove_folder(journal->folder);
}
