#include "bisect/stack/journal.h"

#include "base/digest.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static rp_digest_text digest_of(const char *first, rp_strings words)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add_text(hasher, first);
    RP_EACH (word, words)
        rp_hasher_add_text(hasher, *word);
    rp_digest digest = rp_hasher_end(hasher);
    return rp_digest_hex(&digest);
}

static const char *file_of(rp_arena *arena, const rp_journal *journal)
{
    return rp_format(arena, "%s/progress.json", journal->folder);
}

rp_error *rp_journal_open(rp_arena *arena, rp_strings words, rp_journal *out_journal)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || *state != '/')
        state = home && *home ? rp_format(arena, "%s/.local/state", home) : rp_temporary_root();
    char *here = get_current_dir_name();
    rp_journal journal = {
        rp_format(arena, "%s/reprise/bisect-%.16s", state, digest_of(here ? here : "", words).text),
        NULL};
    free(here);
    RP_TRY(rp_wrap(rp_make_private_folder(journal.folder),
                   "saving progress (XDG_STATE_HOME says where)"));
    json_t *entries = json_load_file(file_of(arena, &journal), 0, NULL);
    journal.entries = rp_json_own(arena, entries ? entries : json_object());
    *out_journal = journal;
    return NULL;
}

json_t *rp_journal_find(const rp_journal *journal, rp_strings key)
{
    return json_object_get(journal->entries, digest_of("", key).text);
}

rp_error *rp_journal_add(rp_journal *journal, rp_strings key, json_t *entry)
{
    RP_SCRATCH(scratch);
    json_object_set(journal->entries, digest_of("", key).text, entry);
    char *text = json_dumps(journal->entries, JSON_COMPACT);
    if (!text) rp_out_of_memory();
    rp_arena_defer(scratch, free, text);
    rp_draft *draft;
    RP_TRY(rp_draft_begin(scratch, file_of(scratch, journal), &draft));
    RP_TRY(rp_wrap(rp_write_at(draft->fd, text, strlen(text), 0), "%s", draft->path));
    return rp_draft_commit(draft, true);
}

void rp_journal_discard(const rp_journal *journal)
{
    rp_remove_folder(journal->folder);
}
