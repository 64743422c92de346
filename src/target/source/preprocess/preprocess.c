/* Obeys the user's directives, so that none is left for the compiler, and reads no file outside the
 * module. Where a header is missing, a token that might depend on it carries a doubt, which is an
 * error only if the kernels turn out to need that token. */
#include "target/source/preprocess/files.h"

#include "base/text.h"
#include "target/source/preprocess/macro.h"

#include <ctype.h>

/* Those that both nvcc and hipcc have. */
#define ABILITY_TESTS "__has_include __has_builtin __has_attribute __has_cpp_attribute"

typedef struct {
    rp_source_file *file; /* NULL for a text that reprise made */
    const rp_token *at, *end;
    size_t conditions; /* that were open when it started */
} input;

typedef struct {
    const rp_token *line;
    bool taken;
    const char *doubt;
} condition;

typedef struct {
    rp_word *word;
    rp_macro *macro;
} saved_macro;

typedef struct {
    rp_expander expander; /* first, so that `read` can find the rest */
    rp_translation *translation;
    rp_arena *arena;
    rp_source_files files;
    RP_LIST(input) inputs;
    RP_LIST(condition) conditions;
    RP_LIST(rp_header_name) missing;
    RP_LIST(saved_macro) saved;
    const char *gap; /* the doubt about what may be lacking before the next token */
    bool asked_compiler;
} preprocessor;

#define LAST(list) (&(list).items[(list).count - 1])
#define FAIL(self, ...) rp_expander_fail(&(self)->expander, __VA_ARGS__)

static rp_tokens tokenise(preprocessor *self, const char *name, const char *text)
{
    rp_tokens tokens = {0};
    rp_bytes bytes = {(const uint8_t *)text, strlen(text)};
    self->expander.error = rp_error_first(
        self->expander.error, rp_tokenise(&self->translation->words, name, bytes, &tokens));
    return tokens;
}

static void enter(preprocessor *self, rp_source_file *file, rp_tokens tokens)
{
    if (tokens.count == 0) return;
    if (self->inputs.count > RP_MAX_NESTING)
        FAIL(self, tokens.items, "includes nest more than %d deep", RP_MAX_NESTING);
    *RP_PUSH(self->arena, self->inputs) =
        (input){file, tokens.items, tokens.items + tokens.count, self->conditions.count};
}

static void read_file(preprocessor *self, rp_source_file *file)
{
    rp_translation *translation = self->translation;
    self->expander.error = rp_tokenise(&translation->words, file->name, file->text, &file->tokens);
    if (!translation->uses || file->is_own) return;
    rp_lineage *lineages = RP_NEW(self->arena, rp_lineage, file->tokens.count);
    for (size_t i = 0; i < file->tokens.count; i++) {
        lineages[i].use = &translation->uses[file->index][i];
        file->tokens.items[i].lineage = &lineages[i];
    }
}

static void enter_file(preprocessor *self, rp_source_file *file)
{
    if (!file->tokenised && !self->expander.error) read_file(self, file);
    file->tokenised = true;
    if (!file->once) enter(self, file, file->tokens);
}

static void enter_own(preprocessor *self, const char *name)
{
    enter_file(self, rp_find_header(&self->files, "", (rp_header_name){name, false}));
}

static const char *present_doubt(const preprocessor *self)
{
    return self->conditions.count ? LAST(self->conditions)->doubt : NULL;
}

static void include(preprocessor *self, const rp_token *line, const rp_token *end)
{
    rp_header_name header = rp_read_header_name(self->arena, line + 2, end);
    if (!header.name) {
        rp_tokens computed = rp_expand(&self->expander, line + 2, end);
        if (computed.count)
            header =
                rp_read_header_name(self->arena, computed.items, computed.items + computed.count);
    }
    if (!header.name) {
        FAIL(self, line, "this #include names no file");
        return;
    }
    rp_expander_spend(&self->expander, line, self->files.all.count + self->missing.count);
    rp_source_file *file = rp_find_header(&self->files, line->file, header);
    if (file) {
        if (rp_use_of(line) && !file->is_own) rp_use_of(line)->included = file->index + 1;
        enter_file(self, file);
        return;
    }
    if (header.name[0] == '/')
        FAIL(self, line, "%s is outside the program's files, and is not read", header.name);
    if (rp_is_listed(header.name, "assert.h cassert")) enter_own(self, "reprise/source/assert.h");
    if (rp_starts_with(header.name, "hip/")) enter_own(self, "reprise/source/hip.h");
    if (rp_ends_with(header.name, "/detail/KernelUtils.h"))
        enter_own(self, "reprise/source/torch_loops.h");
    if (rp_is_listed(header.name, RP_TORCH_HEADERS)) enter_own(self, "reprise/source/torch.h");
    rp_strings_intern(self->arena, &self->translation->outside_headers, header.name);
    if (rp_is_known_header(header.name)) return;
    *RP_PUSH(self->arena, self->missing) = header;
    if (header.quoted || strchr(header.name, '.'))
        rp_strings_intern(self->arena, &self->translation->missing_headers, header.name);
    if (self->translation->unit->vetted && rp_is_users_header(header))
        *RP_PUSH(self->arena, self->translation->lost_includes) =
            (rp_lost_include){header.name, line};
    self->gap = rp_format(self->arena, "%s:%u: error: %s is not among the program's files",
                          line->file, line->line, header.name);
}

/* The compiler is asked for its macros only once a condition needs one that we do not know. */
static void ask_compiler(preprocessor *self)
{
    const rp_macro_source *source = self->translation->unit->predefined;
    if (self->asked_compiler || !source || self->expander.error) return;
    self->asked_compiler = true;
    const char *text = "";
    self->expander.error = source->list(source, self->arena, &text);
    rp_tokens tokens = tokenise(self, "the compiler's macros", text);
    RP_EACH (line, tokens)
        if (rp_is_directive(line, "define") && line->directive_size > 2 && !line[2].word->settled &&
            !rp_is_any(line + 2, "linux unix"))
            rp_define_macro(&self->expander, line + 2, line + line->directive_size);
}

static bool is_guard(const preprocessor *self, const rp_word *name)
{
    const input *in = LAST(self->inputs);
    const rp_token *next = in->at;
    return next < in->end && rp_is_directive(next, "define") && next->directive_size == 3 &&
           next[2].word == name;
}

/* Whether a condition that tests `name` rests on its not being defined. */
static bool is_open_question(const preprocessor *self, const rp_token *name)
{
    const rp_source_file *file = LAST(self->inputs)->file;
    return name->kind == RP_TOKEN_NAME && !name->word->settled && file && !file->is_own &&
           !rp_is_any(name, "defined true false __has_*") && !is_guard(self, name->word);
}

static bool is_defined(preprocessor *self, const rp_token *name, const char **doubt)
{
    if (name->doubt || name->word->doubt) *doubt = name->doubt ? name->doubt : name->word->doubt;
    const char *text = name->word->text;
    if (is_open_question(self, name) &&
        rp_expander_spend(&self->expander, name, self->missing.count))
        RP_EACH (header, self->missing) {
            if (*doubt || !rp_header_may_define(*header, text, self->translation->unit->vetted))
                continue;
            *doubt =
                rp_format(self->arena,
                          "%s:%u: error: the kernels depend on %s, which the missing header "
                          "%s may define; give that header's folder with -I, or say -D%s or -U%s",
                          name->file, name->line, text, header->name, text, text);
        }
    return name->word->macro || rp_is_any(name, ABILITY_TESTS " __LINE__ __FILE__ __COUNTER__");
}

static bool is_for_amd(const rp_translation *translation)
{
    return translation->dialect == RP_DIALECT_HOST ? translation->unit->wave == 64
                                                   : translation->dialect == RP_DIALECT_HIPRTC;
}

/* Where the real compiler's answer is not known, a macro of the user's gives it. */
static const char *ability(preprocessor *self, const rp_token *test, const char *subject,
                           const char **doubt)
{
    const char *known = rp_known_ability(test->word->text, subject, is_for_amd(self->translation));
    if (known) return known;
    char *name = rp_format(self->arena, "REPRISE_HAS_%s", subject);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    const rp_macro *given = rp_word_of(&self->translation->words, name, strlen(name))->macro;
    if (given && given->body < given->end && given->body->kind == RP_TOKEN_NUMBER)
        return given->body->word->text;
    if (self->translation->unit->vetted)
        *doubt = rp_format(self->arena,
                           "%s:%u: error: the kernels depend on %s(%s), which only your own "
                           "compiler can answer; say -D%s=1 or -D%s=0",
                           test->file, test->line, test->word->text, subject, name, name);
    return "0";
}

/* Works out the name at `*at` and moves to the last token that belongs to it. */
static const char *answer(preprocessor *self, const rp_token **at, const rp_token *end,
                          const char **doubt)
{
    const rp_token *name = *at, *open = name + 1;
    bool called = open < end && rp_is(open, "(");
    if (called) *at = RP_MIN(rp_closing_parenthesis(open, end), end - 1);
    if (rp_is(name, "defined") && open + called < end) {
        *at += !called;
        return is_defined(self, open + called, doubt) ? "1" : "0";
    }
    if (called && rp_is_any(name, "__has_include*")) {
        rp_header_name header = rp_read_header_name(self->arena, open + 1, end);
        if (!header.name) FAIL(self, name, "this __has_include names no file");
        if (!header.name) return "0";
        if (rp_is_known_header(header.name) || rp_find_header(&self->files, name->file, header))
            return "1";
        /* One of the user's in quotes was looked for where their compiler would. */
        return header.quoted && rp_is_users_header(header)
                   ? "0"
                   : ability(self, name, header.name, doubt);
    }
    if (called && *at > open && rp_is_any(name, "__has_*"))
        return ability(self, name, rp_spell(self->arena, open + 1, *at), doubt);
    is_defined(self, name, doubt);
    return rp_is(name, "true") ? "1" : "0";
}

static rp_tokens expand_condition(preprocessor *self, const rp_token *first, const rp_token *end)
{
    self->expander.in_condition = true;
    rp_tokens tokens = rp_expand(&self->expander, first, end);
    self->expander.in_condition = false;
    RP_EACH (token, tokens) {
        if (self->asked_compiler || !self->translation->unit->predefined) break;
        if (!is_open_question(self, token)) continue;
        ask_compiler(self);
        if (self->asked_compiler) return expand_condition(self, first, end);
    }
    return tokens;
}

static bool holds(preprocessor *self, const rp_token *line, const char **doubt)
{
    const rp_token *end = line + line->directive_size;
    if (rp_is(line + 1, "else")) return true;
    if (rp_is_any(line + 1, "*def") && line + 2 < end) {
        if (is_open_question(self, line + 2)) ask_compiler(self);
        return is_defined(self, line + 2, doubt) != rp_is_any(line + 1, "*ndef");
    }
    rp_tokens tokens = expand_condition(self, line + 2, end), numbers = {0};
    end = tokens.count ? tokens.items + tokens.count : NULL;
    for (const rp_token *at = tokens.items; at != end; at++) {
        rp_token token = *at;
        if (token.doubt) *doubt = token.doubt;
        if (token.kind == RP_TOKEN_NAME) {
            const char *text = rp_is(at, "and") ? "&&" : rp_is(at, "or") ? "||" : "!";
            bool is_operator = rp_is_any(at, "and or not");
            if (!is_operator) text = answer(self, &at, end, doubt);
            token.word = rp_word_of(&self->translation->words, text, strlen(text));
            token.kind = is_operator ? RP_TOKEN_MARK : RP_TOKEN_NUMBER;
        }
        *RP_PUSH(self->arena, numbers) = token;
    }
    return rp_condition_holds(&self->expander, line, numbers);
}

/* Moves to the line that ends this branch. */
static void skip_branch(preprocessor *self)
{
    input *in = LAST(self->inputs);
    const char *doubt = present_doubt(self);
    const rp_token *first = in->at;
    bool on_device = false;
    for (size_t depth = 0; in->at < in->end; in->at += RP_MAX(in->at->directive_size, 1U)) {
        const rp_token *at = in->at;
        if (depth == 0 && rp_is_directive(at, "endif " RP_ELSE_DIRECTIVES)) break;
        depth = depth + rp_is_directive(at, RP_IF_DIRECTIVES) - rp_is_directive(at, "endif");
        if (!doubt) continue;
        if (rp_is_directive(at, "define undef") && at->directive_size > 2 &&
            at[2].word->text[0] != '_')
            at[2].word->doubt = doubt;
        if (at->directive_size) continue;
        self->gap = doubt;
        /* An overload or a specialisation here might have been the better match. */
        if (on_device && at[-1].kind == RP_TOKEN_NAME && rp_is_any(at, "( <"))
            at[-1].word->doubt = doubt;
        on_device = rp_is(at, "__device__") || (on_device && !rp_is_any(at, "( < ; {"));
    }
    if (first < in->end) rp_expander_spend(&self->expander, first, (size_t)(in->at - first) / 8);
}

static void follow_branches(preprocessor *self, const rp_token *line)
{
    if (rp_is_directive(line, RP_IF_DIRECTIVES)) {
        const char *doubt = present_doubt(self);
        *RP_PUSH(self->arena, self->conditions) = (condition){.line = line, .doubt = doubt};
    } else if (self->conditions.count == LAST(self->inputs)->conditions) {
        FAIL(self, line, "#%s without #if", line[1].word->text);
        return;
    }
    condition *open = LAST(self->conditions);
    bool ends = rp_is(line + 1, "endif");
    bool takes = !open->taken && (ends || holds(self, line, &open->doubt));
    if (takes && rp_use_of(line)) rp_use_of(line)->taken = true;
    if (ends)
        self->conditions.count--;
    else if (takes)
        open->taken = true;
    else
        skip_branch(self);
}

static void save_or_restore_macro(preprocessor *self, const rp_token *first)
{
    const char *name = first[2].word->text + 1;
    rp_word *word = rp_word_of(&self->translation->words, name, strcspn(name, "\""));
    if (rp_is(first, "push_macro")) {
        *RP_PUSH(self->arena, self->saved) = (saved_macro){word, word->macro};
        return;
    }
    rp_expander_spend(&self->expander, first, self->saved.count);
    for (size_t i = self->saved.count; i-- > 0;) {
        if (self->saved.items[i].word != word) continue;
        word->macro = self->saved.items[i].macro;
        self->saved.items[i].word = NULL;
        return;
    }
}

/* Only those that shape the code go on to the compiler; some others would make it open files. */
static bool pass_pragma(preprocessor *self, const rp_token *place, const rp_token *first,
                        const rp_token *end, rp_token *out_token)
{
    if (first == end) return false;
    bool of_loop = rp_is_any(first, "unroll nounroll");
    bool of_clang = end - first > 1 && rp_is(first, "clang") && rp_is_any(first + 1, "fp loop");
    if (!of_loop && !of_clang && !rp_is_any(first, "pack STDC")) return false;
    if (self->translation->dialect == RP_DIALECT_HOST && !rp_is(first, "pack")) return false;
    rp_tokens words = {0};
    const char *rest = "";
    if (first + 1 < end) words = rp_expand(&self->expander, first + 1, end);
    RP_EACH (word, words)
        word->spaced |= word->apart;
    if (words.count) rest = rp_spell(self->arena, words.items, words.items + words.count);
    *out_token = *place;
    out_token->word = rp_word_of(&self->translation->words, "#", 1);
    out_token->kind = RP_TOKEN_PRAGMA;
    out_token->replacement = rp_format(self->arena, "#pragma %s %s", first->word->text, rest);
    out_token->column = 0;
    out_token->lineage = rp_lineage_add(self->arena, place->lineage, words);
    return !strpbrk(rest, "\"'#");
}

/* True if it gives a token. */
static bool obey(preprocessor *self, const rp_token *line, rp_token *out_token)
{
    const rp_token *name = line + 2, *end = line + line->directive_size;
    if (line->directive_size == 1 || line[1].kind == RP_TOKEN_NUMBER) return false;
    rp_token_use *use = rp_use_of(line);
    if (use) use->obeyed = true;
    if (rp_is_directive(line, "endif " RP_IF_DIRECTIVES " " RP_ELSE_DIRECTIVES)) {
        follow_branches(self, line);
    } else if (rp_is_directive(line, "include include_next import")) {
        include(self, line, end);
    } else if (rp_is_directive(line, "define undef") && name < end && name->kind == RP_TOKEN_NAME) {
        name->word->macro = NULL;
        name->word->settled = true;
        name->word->doubt = present_doubt(self);
        if (rp_is(line + 1, "define")) rp_define_macro(&self->expander, name, end);
    } else if (rp_is_directive(line, "pragma")) {
        rp_source_file *file = LAST(self->inputs)->file;
        if (file && name < end && rp_is(name, "once")) file->once = true;
        if (end - name == 4 && rp_is_any(name, "push_macro pop_macro"))
            save_or_restore_macro(self, name);
        return pass_pragma(self, line, name, end, out_token);
    } else if (rp_is_directive(line, "error")) {
        if (present_doubt(self)) return false;
        if (use) use->needed = true;
        FAIL(self, line, "%s", rp_spell(self->arena, line, end));
    } else if (!rp_is_directive(line, "line warning ident")) {
        FAIL(self, line, "%s is not a directive that reprise knows",
             rp_spell(self->arena, line, end));
    }
    return false;
}

static bool read_token(rp_expander *expander, rp_token *out_token)
{
    preprocessor *self = (preprocessor *)expander;
    while (self->inputs.count && !expander->error) {
        input *in = LAST(self->inputs);
        const rp_token *token = in->at;
        if (token == in->end) {
            if (self->conditions.count > in->conditions)
                FAIL(self, LAST(self->conditions)->line, "this #if has no #endif");
            self->inputs.count--;
        } else if (token->directive_size) {
            in->at += token->directive_size;
            if (rp_expander_spend(expander, token, 1) && obey(self, token, out_token)) return true;
        } else {
            *out_token = *in->at++;
            out_token->doubt = present_doubt(self);
            out_token->gap = self->gap;
            if (!token->word->written)
                token->word->lost_before = self->translation->lost_includes.count;
            token->word->written = true;
            self->gap = NULL;
            return true;
        }
    }
    return false;
}

/* _Pragma("…") counts only once macros have been expanded. */
static void obey_pragma_operators(preprocessor *self, rp_tokens *tokens)
{
    size_t kept = 0;
    for (size_t i = 0; i < tokens->count && !self->expander.error; i++) {
        rp_token token = tokens->items[i];
        if (rp_is(&token, "_Pragma")) {
            const char *text = i + 3 < tokens->count ? tokens->items[i + 2].word->text : "";
            if (text[0] != '"') FAIL(self, &token, "_Pragma takes one string");
            rp_tokens words =
                tokenise(self, token.file,
                         rp_copy(self->arena, text + !!*text, strcspn(text + !!*text, "\"\\")));
            rp_tokens call = {.items = &tokens->items[i], .count = RP_MIN(4, tokens->count - i)};
            call.items->lineage = rp_lineage_add(self->arena, NULL, call);
            RP_EACH (word, words)
                word->lineage = call.items->lineage;
            i += 3;
            if (!words.count || !pass_pragma(self, &tokens->items[i - 3], words.items,
                                             words.items + words.count, &token))
                continue;
        }
        tokens->items[kept++] = token;
    }
    tokens->count = kept;
}

static const char *command_line(const preprocessor *self)
{
    const rp_unit *unit = self->translation->unit;
    rp_dialect dialect = self->translation->dialect;
    const char *name = self->files.all.items[0]->name, *standard = "17";
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    RP_EACH (option, unit->module->options) {
        if (rp_starts_with(*option, "-std=")) standard = *option + strcspn(*option, "0123456789");
        if (!rp_is_listed(*option, "-D* -U*")) continue;
        const char *macro = *option + 2, *value = strchrnul(macro, '=');
        fprintf(out, "#%s %.*s %s\n", (*option)[1] == 'D' ? "define" : "undef",
                (int)(value - macro), macro, *value ? value + 1 : "1");
    }
    /* RP_PLATFORM_HINTS lists these texts. */
    bool tests_hip = rp_source_files_hold(&self->files, "__HIP");
    bool is_hip = rp_ends_with(name, ".hip") || rp_source_files_hold(&self->files, "hip/hip_");
    self->translation->is_hip = is_hip;
    self->translation->only_cuda = !is_hip && !tests_hip;
    bool tests_cuda = rp_source_files_hold(&self->files, "__CUDA") ||
                      rp_source_files_hold(&self->files, "__NVCC");
    fprintf(out,
            "#define RP_FOR_HOST %d\n#define RP_FOR_AMD %d\n#define RP_STANDARD %s\n"
            "#define RP_ONLY_HIP %d\n#define RP_ONLY_CUDA %d\n#define RP_LANES %u\n"
            "#include <reprise/source/predefined.h>\n",
            dialect == RP_DIALECT_HOST, is_for_amd(self->translation), standard,
            rp_ends_with(name, ".hip") || (tests_hip && !tests_cuda), self->translation->only_cuda,
            unit->wave == 64 ? 64 : 32);
    return rp_text_end(self->arena, &builder);
}

/* The names of kernels and variables may hold the source's macros, as its launches do. */
static void expand_roots(preprocessor *self, rp_strings names)
{
    rp_translation *translation = self->translation;
    RP_EACH (name, names) {
        rp_tokens tokens = tokenise(self, "the program's names", *name);
        RP_EACH (token, tokens) {
            rp_tokens pieces = rp_expand(&self->expander, token, token + 1);
            RP_EACH (piece, pieces) {
                piece->spaced |= piece->apart;
                *RP_PUSH(self->arena, translation->roots) = *piece;
            }
            if (rp_is(token, "std") && translation->dialect != RP_DIALECT_HOST)
                rp_strings_intern(self->arena, &translation->root_macros, "#define std rp_std\n");
            if (!token->word->macro || !pieces.count || pieces.items->word == token->word) continue;
            const char *text = rp_spell(self->arena, pieces.items, pieces.items + pieces.count);
            if (strpbrk(text, "\"#;{}") || strstr(text, "_Pragma"))
                FAIL(self, token, "the macro %s is no part of a name", token->word->text);
            rp_strings_intern(self->arena, &translation->root_macros,
                              rp_format(self->arena, "#undef %s\n#define %s %s\n",
                                        token->word->text, token->word->text, text));
        }
    }
}

rp_error *rp_preprocess(rp_translation *translation)
{
    preprocessor self = {.expander = {.words = &translation->words, .read = read_token},
                         .translation = translation,
                         .arena = translation->arena};
    RP_TRY(rp_source_files_read(translation, &self.files));
    enter_file(&self, self.files.all.items[0]);
    enter(&self, NULL, tokenise(&self, "the compiler's options", command_line(&self)));
    translation->tokens = rp_expand_text(&self.expander);
    obey_pragma_operators(&self, &translation->tokens);
    expand_roots(&self, translation->unit->kernels);
    expand_roots(&self, translation->unit->variables);
    return self.expander.error;
}
