/* The directives that a source's needed tokens depend on. Each may need more, so the files are
 * walked until nothing is added. */
#include "target/source/strip/needs.h"

#include <strings.h>

typedef struct {
    rp_needs *needs;
    const rp_token *tokens; /* of the file being walked */
    rp_token_use *uses;
    bool added;
} walk;

#define USE(token) (&self->uses[(token)-self->tokens])

static void set(walk *self, bool *flag)
{
    self->added |= !*flag;
    *flag = true;
}

static void need(walk *self, const rp_token *first, const rp_token *end)
{
    for (const rp_token *at = first; at < end; at++)
        set(self, &USE(at)->needed);
}

static void need_macros(walk *self, const rp_token *first, const rp_token *end)
{
    for (const rp_token *at = first; at < end; at++) {
        set(self, &at->word->mentioned);
        set(self, &at->word->reached);
    }
}

static void need_macros_in(walk *self, const char *text)
{
    rp_tokens tokens = {0};
    rp_bytes bytes = {(const uint8_t *)text, strlen(text)};
    rp_error_free(rp_tokenise(&self->needs->raw->words, "", bytes, &tokens));
    if (tokens.count) need_macros(self, tokens.items, tokens.items + tokens.count);
}

/* A body keeps only the tokens that device code came from: a macro may make host code too. */
static void need_definition(walk *self, const rp_token *line, const rp_token *end)
{
    const rp_token *name = line + 2, *body = name + 1;
    if (body < end && rp_is(body, "(") && !body->spaced)
        body = RP_MIN(rp_closing_parenthesis(body, end) + 1, end);
    need(self, line, name->word->reached ? end : body);
    if (name->word->reached) need_macros(self, body, end);
    for (const rp_token *at = body; at + 1 < end; at++) {
        if (rp_is(at, "##") && at > body && (USE(at - 1)->needed || USE(at + 1)->needed))
            need(self, at - 1, at + 2);
        if (rp_is(at, "#") && USE(at)->needed) need(self, at, at + 2);
        if (!rp_is(at, "__VA_OPT__")) continue;
        const rp_token *close = rp_closing_parenthesis(at + 1, end);
        need(self, at, at + 2);
        need(self, close, RP_MIN(close + 1, end));
    }
}

static bool mentions_prefix(const rp_needs *needs, const char *prefix, size_t length)
{
    RP_EACH (word, needs->raw->words.all)
        if ((*word)->mentioned && strncasecmp((*word)->text, prefix, length) == 0) return true;
    return false;
}

/* A vendor's compiler does read these, for the reproducer that stands alone. */
static bool needs_outside_header(const rp_needs *needs, const char *name)
{
    static const char for_devices[] =
        "reprise/* assert.h float.h inttypes.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h "
        "string.h algorithm array cassert cfloat climits cmath complex cstddef cstdint cstdio "
        "cstdlib cstring functional initializer_list limits tuple type_traits utility";
    if (rp_is_listed(name, for_devices) || rp_is_runtime_header(name)) return true;
    return rp_is_library_header(name) && !rp_starts_with(name, "helper_") &&
           mentions_prefix(needs, name, strcspn(name, "/._"));
}

static void need_include(walk *self, const rp_token *line, const rp_token *end)
{
    RP_SCRATCH(scratch);
    const rp_token_use *use = USE(line);
    const char *name = rp_read_header_name(scratch, line + 2, end).name;
    if (use->included && rp_file_is_needed(self->needs, use->included - 1))
        need(self, line, line + 2);
    if (!use->included && name && needs_outside_header(self->needs, name)) need(self, line, end);
}

static void need_pragma(walk *self, const rp_token *line, const rp_token *end)
{
    if (end - line != 6 || !rp_is_any(line + 2, "push_macro pop_macro")) return;
    const char *name = line[4].word->text + 1;
    const rp_word *word = rp_word_find(&self->needs->raw->words, name, strcspn(name, "\""));
    if (word && word->mentioned) need(self, line, end);
}

static void need_directive(walk *self, const rp_token *line)
{
    const rp_token *end = line + line->directive_size;
    bool is_named = line + 2 < end && line[2].word->mentioned;
    if (rp_is_directive(line, "define") && is_named) need_definition(self, line, end);
    if (rp_is_directive(line, "undef") && is_named) need(self, line, line + 3);
    if (rp_is_directive(line, "include include_next import")) need_include(self, line, end);
    if (rp_is_directive(line, "pragma")) need_pragma(self, line, end);
    if (rp_is_directive(line, "pragma error") && USE(line)->needed) need(self, line, end);
}

/* An #if and what follows it, up to its #endif. */
typedef struct {
    RP_LIST(const rp_token *) taken; /* the lines that start such branches */
    bool has_needed;
} group;

/* Branches that no reading takes are left out, and so is a condition that all agree on. */
static void need_conditions(walk *self, const group *it, const rp_token *endif)
{
    bool exhaustive = !USE(endif)->taken;
    if (!it->has_needed || it->taken.count + !exhaustive < 2) return;
    need(self, endif, endif + 2);
    for (size_t i = 0; i < it->taken.count; i++) {
        const rp_token *line = it->taken.items[i], *end = line + line->directive_size;
        if (exhaustive && i + 1 == it->taken.count) {
            USE(line + 1)->stand_in = "else";
            end = line + 2;
        } else if (i == 0 && rp_is_any(line + 1, "elif*")) {
            USE(line + 1)->stand_in = line[1].word->text + strlen("el");
        }
        need(self, line, end);
        need_macros(self, line + 2, end);
    }
}

static void walk_file(walk *self, size_t file)
{
    RP_SCRATCH(scratch);
    rp_tokens tokens = self->needs->files.all.items[file]->tokens;
    self->tokens = tokens.items;
    self->uses = self->needs->uses[file];
    RP_LIST(group) groups = {0};
    RP_PUSH(scratch, groups);
    RP_EACH (at, tokens) {
        if (at->directive_size && USE(at)->obeyed) need_directive(self, at);
        if (rp_is_directive(at, RP_IF_DIRECTIVES)) RP_PUSH(scratch, groups);
        group *open = &groups.items[groups.count - 1];
        if (rp_is_directive(at, "endif") && groups.count > 1) {
            need_conditions(self, open, at);
            open[-1].has_needed |= open->has_needed;
            groups.count--;
            continue;
        }
        if (USE(at)->taken) *RP_PUSH(scratch, open->taken) = at;
        open->has_needed |= USE(at)->needed;
        if (USE(at)->needed && !USE(at)->stand_in) set(self, &at->word->mentioned);
    }
}

bool rp_file_is_needed(const rp_needs *needs, size_t file)
{
    for (size_t i = 0; i < needs->files.all.items[file]->tokens.count; i++)
        if (needs->uses[file][i].needed) return true;
    return false;
}

static void need_macros_of_options(walk *self)
{
    RP_EACH (option, self->needs->raw->unit->module->options) {
        if (!rp_starts_with(*option, "-D")) continue;
        const char *name = *option + 2;
        const rp_word *word = rp_word_find(&self->needs->raw->words, name, strcspn(name, "(="));
        if (word && word->reached) need_macros_in(self, name);
    }
}

/* Last, since it would make a header that has nothing else seem needed. */
static void need_pragma_once(walk *self, size_t file)
{
    rp_tokens tokens = self->needs->files.all.items[file]->tokens;
    self->tokens = tokens.items;
    self->uses = self->needs->uses[file];
    RP_EACH (line, tokens)
        if (rp_is_directive(line, "pragma") && line->directive_size == 3 &&
            rp_is(line + 2, "once") && USE(line)->obeyed)
            need(self, line, line + 3);
}

void rp_need_directives(rp_needs *needs)
{
    walk self = {.needs = needs};
    RP_EACH (name, needs->raw->unit->kernels)
        need_macros_in(&self, *name);
    RP_EACH (name, needs->raw->unit->variables)
        need_macros_in(&self, *name);
    do {
        self.added = false;
        need_macros_of_options(&self);
        for (size_t file = 0; file < needs->files.all.count; file++)
            walk_file(&self, file);
    } while (self.added);
    for (size_t file = 0; file < needs->files.all.count; file++)
        if (rp_file_is_needed(needs, file)) need_pragma_once(&self, file);
}
