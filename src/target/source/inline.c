/* Puts a module's headers in place of their #include lines. No #include of the user's survives. */
#include "target/source/translation.h"

#include "base/text.h"
#include "target/embedded.h"

enum { MAX_FILE_SIZE = 32 << 20, MAX_TOKENS = 4 << 20, MAX_INCLUDE_DEPTH = 200 };

/* One branch of an #if. */
typedef struct branch {
    struct branch *outer;
    bool is_guard, closed;
} branch;

typedef struct {
    const char *name;
    const rp_blob *blob; /* NULL for a file of kernels/ */
    bool read, active;
    rp_tokens tokens;
    const char *once;     /* the macro that stands for its #pragma once */
    const rp_word *guard; /* of its include guard */
    const branch *seen_in;
} source_file;

typedef struct {
    rp_translation *translation;
    rp_arena *arena;
    RP_LIST(source_file *) files;
    branch *branch;
    unsigned depth;
    size_t visited;
} inliner;

static rp_error *inline_file(inliner *in, source_file *file, const rp_token *from);

static rp_token *add_line(inliner *in, const rp_token *place, const char *text)
{
    rp_token *token = RP_PUSH(in->arena, in->translation->tokens);
    *token = (rp_token){.word = rp_word_of(&in->translation->words, "#", 1),
                        .replacement = text,
                        .file = place->file,
                        .line = place->line,
                        .directive_size = 1,
                        .kind = RP_TOKEN_LINE,
                        .in_directive = true};
    return token;
}

/* An error only if the compiler gets there. */
static void add_error(inliner *in, const rp_token *place, const char *text)
{
    add_line(in, place, rp_format(in->arena, "#error %s", rp_quoted(in->arena, text)));
}

/* `folder`/`name` without "." and ".."; NULL if that is outside the module. */
static const char *resolve(rp_arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/') return NULL;
    rp_strings parts = rp_split(arena, rp_format(arena, "%s/%s", folder, name), "/\\"), kept = {0};
    RP_EACH (part, parts) {
        if (strcmp(*part, "..") == 0) {
            if (kept.count-- == 0) return NULL;
        } else if (strcmp(*part, ".") != 0) {
            *RP_PUSH(arena, kept) = *part;
        }
    }
    return rp_join(arena, kept, "/");
}

static source_file *file_named(const inliner *in, const char *name)
{
    RP_EACH (file, in->files)
        if (rp_same_text((*file)->name, name)) return *file;
    return NULL;
}

static source_file *add_file(inliner *in, const char *name, const rp_blob *blob)
{
    source_file *file = RP_NEW(in->arena, source_file, 1);
    *file = (source_file){.name = name, .blob = blob};
    return *RP_PUSH(in->arena, in->files) = file;
}

typedef struct {
    const char *name; /* NULL if there is no "name" or <name> here */
    bool quoted;
    size_t token_count;
} header_name;

static header_name read_header_name(rp_arena *arena, const rp_token *at, const rp_token *end)
{
    if (at >= end) return (header_name){0};
    const char *text = at->word->text;
    if (text[0] == '"')
        return (header_name){rp_copy(arena, text + 1, strcspn(text + 1, "\"")), true, 1};
    if (!rp_is(at, "<")) return (header_name){0};
    rp_strings pieces = {0};
    for (const rp_token *piece = at + 1; piece < end; piece++) {
        if (rp_is(piece, ">"))
            return (header_name){rp_join(arena, pieces, ""), false, (size_t)(piece - at) + 1};
        if (piece->spaced) *RP_PUSH(arena, pieces) = " ";
        *RP_PUSH(arena, pieces) = piece->word->text;
    }
    return (header_name){0};
}

static source_file *find_header(inliner *in, const char *includer, header_name header)
{
    RP_SCRATCH(scratch);
    source_file *file = NULL;
    if (header.quoted)
        file = file_named(in, resolve(scratch, rp_format(scratch, "%s/..", includer), header.name));
    RP_EACH (folder, in->translation->unit->module->include_folders)
        if (!file) file = file_named(in, resolve(scratch, *folder, header.name));
    if (file || !rp_starts_with(header.name, "reprise/")) return file;
    if (!rp_embedded_file(header.name + strlen("reprise/"))) return NULL;
    file = file_named(in, header.name);
    return file ? file : add_file(in, header.name, NULL);
}

static rp_error *include(inliner *in, const rp_token *line)
{
    header_name header = read_header_name(in->arena, line + 2, line + line->directive_size);
    if (!header.name) {
        add_error(in, line, "reprise cannot follow an #include whose name is a macro");
        return NULL;
    }
    source_file *file = find_header(in, line->file, header);
    if (file) return inline_file(in, file, line);
    rp_outside_header outside = {header.name, in->translation->tokens.count, false};
    for (const branch *around = in->branch; around; around = around->outer)
        outside.conditional |= !around->is_guard;
    *RP_PUSH(in->arena, in->translation->outside_headers) = outside;
    add_line(in, line, NULL)->dropped = true;
    return NULL;
}

/* The #else, #elif or #endif that ends the branch which `line` opens; `end` if there is none. */
static const rp_token *branch_end(const rp_token *line, const rp_token *end)
{
    size_t depth = 0;
    for (const rp_token *at = line + 1; at < end; at++) {
        if (rp_is_directive(at, RP_IF_DIRECTIVES)) depth++;
        if (depth == 0 && rp_is_directive(at, "endif " RP_ELSE_DIRECTIVES)) return at;
        if (rp_is_directive(at, "endif")) depth--;
    }
    return end;
}

/* The X of a file that is all within "#ifndef X" or "#if !defined(X)", then "#define X". */
static const rp_word *find_guard(rp_tokens tokens)
{
    if (tokens.count == 0) return NULL;
    const rp_token *first = tokens.items, *end = first + tokens.count, *name = NULL;
    uint32_t size = first->directive_size;
    if (rp_is_directive(first, "ifndef") && size == 3) name = first + 2;
    if (rp_is_directive(first, "if") && (size == 5 || size == 7) && rp_is(first + 2, "!") &&
        rp_is(first + 3, "defined") && (size == 5 || rp_is(first + 4, "(")))
        name = first + (size == 5 ? 4 : 5);
    const rp_token *second = first + size;
    if (!name || second == end || !rp_is_directive(second, "define")) return NULL;
    if (second->directive_size < 3 || second[2].word != name->word) return NULL;
    const rp_token *last = branch_end(first, end);
    bool whole = last < end && rp_is_directive(last, "endif") && last + last->directive_size == end;
    return whole ? name->word : NULL;
}

static bool is_pragma(const rp_token *line, const char *names)
{
    return rp_is_directive(line, "pragma") && line->directive_size > 2 &&
           rp_is_any(line + 2, names);
}

static rp_error *read_file(inliner *in, source_file *file)
{
    rp_bytes text;
    const char *own = file->blob ? NULL : file->name + strlen("reprise/");
    if (own) {
        text.data = (const uint8_t *)rp_embedded_file(own);
        text.size = strlen((const char *)text.data);
    } else if (file->blob->size > MAX_FILE_SIZE) {
        return rp_fail(RP_INVALID, "%s is larger than %d MiB", file->name, MAX_FILE_SIZE >> 20);
    } else {
        RP_TRY(rp_blob_read(in->arena, in->translation->unit->store, file->blob, &text));
    }
    RP_TRY(rp_tokenise(&in->translation->words, file->name, text, &file->tokens));
    file->read = true;
    file->guard = find_guard(file->tokens);
    RP_EACH (token, file->tokens)
        if (is_pragma(token, "once"))
            file->once = own ? rp_embedded_guard(in->arena, own)
                             : rp_format(in->arena, "RP_ONCE_%zu", in->visited);
    return NULL;
}

/* The answer must not depend on the files of the machine that replays. */
static void answer_has_include(inliner *in, rp_token *line)
{
    rp_token *end = line + line->directive_size;
    for (rp_token *at = line; at + 1 < end; at++) {
        if (!rp_is_any(at, "__has_include __has_include_next") || !rp_is(at + 1, "(")) continue;
        header_name header = read_header_name(in->arena, at + 2, end);
        if (!header.name || at + 2 + header.token_count >= end) {
            at->replacement = "reprise_cannot_follow_this_has_include";
            continue;
        }
        at->replacement = find_header(in, line->file, header) ? "1" : "0";
        for (size_t i = 1; i < header.token_count + 3; i++)
            at[i].replacement = "";
    }
}

static rp_token *copy_tokens(inliner *in, const rp_token *first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *RP_PUSH(in->arena, in->translation->tokens) = first[i];
    return in->translation->tokens.items + in->translation->tokens.count - count;
}

static rp_error *follow_branches(inliner *in, const source_file *file, const rp_token *line,
                                 const branch *outermost)
{
    if (rp_is_directive(line, "endif " RP_ELSE_DIRECTIVES)) {
        if (in->branch == outermost)
            return rp_fail(RP_COMPILE, "%s:%u: #%s without #if", line->file, line->line,
                           line[1].word->text);
        in->branch->closed = !in->branch->is_guard;
        in->branch = in->branch->outer;
    }
    if (rp_is_directive(line, RP_IF_DIRECTIVES " " RP_ELSE_DIRECTIVES)) {
        branch *inner = RP_NEW(in->arena, branch, 1);
        *inner = (branch){in->branch, file->guard && line == file->tokens.items, false};
        in->branch = inner;
    }
    return NULL;
}

static rp_error *inline_directive(inliner *in, const source_file *file, const rp_token *line)
{
    if (rp_is_directive(line, "include include_next import")) return include(in, line);
    /* A compiler opens the files that #line and some pragmas name. */
    if (line->directive_size == 1 || rp_is(line + 1, "line") || line[1].kind == RP_TOKEN_NUMBER ||
        (is_pragma(line, "GCC clang") && line->directive_size > 3 &&
         rp_is_any(line + 3, "dependency module system_header")))
        return NULL;
    if (is_pragma(line, "once")) {
        add_line(in, line, rp_format(in->arena, "#define %s", file->once));
    } else if (rp_is_directive(line, RP_IF_DIRECTIVES " " RP_ELSE_DIRECTIVES
                                                      " endif define undef error warning pragma")) {
        if (rp_is(line + 1, "undef") && line->directive_size > 2) line[2].word->undefined = true;
        answer_has_include(in, copy_tokens(in, line, line->directive_size));
    } else {
        add_error(in, line, rp_format(in->arena, "unknown directive #%s", line[1].word->text));
    }
    return NULL;
}

static rp_error *inline_tokens(inliner *in, const source_file *file)
{
    const branch *outermost = in->branch;
    const rp_token *at = file->tokens.items, *end = at + file->tokens.count;
    while (at < end) {
        if (!at->directive_size) {
            copy_tokens(in, at++, 1);
            continue;
        }
        RP_TRY(follow_branches(in, file, at, outermost));
        RP_TRY(inline_directive(in, file, at));
        /* What "#if 0" hides need not be C++. */
        bool hides = rp_is_directive(at, "if") && at->directive_size == 3 && rp_is(at + 2, "0");
        at = hides ? branch_end(at, end) : at + at->directive_size;
    }
    return in->branch == outermost ? NULL
                                   : rp_fail(RP_COMPILE, "%s: an #if has no #endif", file->name);
}

/* Whether the compiler has surely been through the file by the time it gets here. */
static bool surely_seen(const source_file *file)
{
    for (const branch *around = file->seen_in; around; around = around->outer)
        if (around->closed) return false;
    return file->seen_in != NULL;
}

static rp_error *inline_file(inliner *in, source_file *file, const rp_token *from)
{
    if (!file->read) RP_TRY(read_file(in, file));
    bool guarded = file->once || (file->guard && !file->guard->undefined);
    if (file->tokens.count == 0 || (guarded && surely_seen(file))) return NULL;
    if (file->active) {
        /* Harmless if a guard of some other shape keeps the compiler out of it. */
        const rp_token *line = file->tokens.items;
        if (!rp_is_directive(line, "ifndef") || line->directive_size != 3) line = NULL;
        if (line) add_line(in, from, rp_format(in->arena, "#ifndef %s", line[2].word->text));
        add_error(in, from, rp_format(in->arena, "%s includes itself", file->name));
        if (line) add_line(in, from, "#endif");
        return NULL;
    }
    in->visited += file->tokens.count;
    if (in->visited > MAX_TOKENS || in->depth == MAX_INCLUDE_DEPTH)
        return rp_fail(RP_INVALID, "%s: the includes come to more than %d tokens or %d levels",
                       file->name, MAX_TOKENS, MAX_INCLUDE_DEPTH);
    file->seen_in = in->branch;
    file->active = true;
    in->depth++;
    if (file->once)
        add_line(in, file->tokens.items, rp_format(in->arena, "#ifndef %s", file->once));
    RP_TRY(inline_tokens(in, file));
    if (file->once) add_line(in, &file->tokens.items[file->tokens.count - 1], "#endif");
    in->depth--;
    file->active = false;
    return NULL;
}

rp_error *rp_inline_headers(rp_translation *translation)
{
    branch everything = {.is_guard = true};
    inliner in = {.translation = translation, .arena = translation->arena, .branch = &everything};
    RP_EACH (file, translation->unit->module->files)
        add_file(&in, file->name, &file->blob);
    if (in.files.count == 0) return rp_fail(RP_INVALID, "a module has no source file");
    return inline_file(&in, in.files.items[0], NULL);
}
