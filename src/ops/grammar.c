#include "ops/grammar.h"

#include "base/capacity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

rp_words rp_words_of(rp_arena *arena, const char *token)
{
    rp_words words = {.token = token};
    for (char *rest = rp_format(arena, "%s", token); rest;)
        *RP_PUSH(arena, words.words) = strsep(&rest, "_");
    return words;
}

static const char *next_word(const rp_words *words)
{
    return words->next < words->words.count ? words->words.items[words->next] : NULL;
}

static rp_error *expected(const rp_words *words, const char *what)
{
    if (!next_word(words)) return rp_fail(RP_INVALID, "it ends where %s should be", what);
    return rp_fail(RP_INVALID, "word %zu is '%s', where %s should be", words->next + 1,
                   next_word(words), what);
}

bool rp_words_take(rp_words *words, const char *word)
{
    bool found = rp_same_text(next_word(words), word);
    words->next += found;
    return found;
}

bool rp_words_at_number(const rp_words *words)
{
    const char *word = next_word(words);
    return word && *word && !word[strspn(word, "0123456789")];
}

rp_error *rp_words_choice(rp_words *words, const char *choices, size_t *out_index)
{
    RP_SCRATCH(scratch);
    rp_strings known = rp_split(scratch, choices, " ");
    for (*out_index = 0; *out_index < known.count; ++*out_index)
        if (rp_words_take(words, known.items[*out_index])) return NULL;
    return expected(words, rp_format(scratch, known.count > 1 ? "one of %s" : "'%s'",
                                     rp_join(scratch, known, ", ")));
}

rp_error *rp_words_number(rp_words *words, uint64_t *out_number)
{
    if (!rp_words_at_number(words)) return expected(words, "a number");
    const char *word = next_word(words);
    if (word[0] == '0' && word[1]) return expected(words, "a number with no leading zero");
    errno = 0;
    *out_number = (uint64_t)strtoll(word, NULL, 10);
    if (errno) return expected(words, "a number below 2^63");
    words->next++;
    return NULL;
}

rp_error *rp_words_named_number(rp_words *words, const char *name, uint64_t *out_number)
{
    RP_TRY(rp_words_choice(words, name, &(size_t){0}));
    return rp_words_number(words, out_number);
}

rp_error *rp_words_end(const rp_words *words)
{
    return next_word(words) ? expected(words, "the end") : NULL;
}

rp_error *rp_token_needs_memory(double bytes)
{
    return rp_capacity_check(bytes, rp_process_capacity(), "this host");
}
