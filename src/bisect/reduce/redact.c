#include "bisect/reduce/redact.h"

#include "base/text.h"
#include "bisect/reduce/compilations.h"
#include "bisect/reduce/excerpt.h"

#include <string.h>

typedef struct {
    rp_arena *arena;
    rp_store *store;
    RP_LIST(rp_stripped) sources;
    rp_strings withheld; /* texts that were taken out */
} redaction;

static void withhold(redaction *self, const char *text)
{
    *RP_PUSH(self->arena, self->withheld) = text;
}

static rp_error *strip_module(redaction *self, const rp_step_search *search,
                              rp_recording *recording, uint64_t index)
{
    rp_module *module = &recording->program.modules.items[index];
    rp_unit unit = rp_module_unit(self->arena, &recording->program, index);
    unit.store = self->store;
    rp_readings compilations;
    rp_stripped *stripped = RP_PUSH(self->arena, self->sources);
    RP_TRY(
        rp_list_compilations(self->arena, search, recording->goldens.items, &unit, &compilations));
    RP_TRY(rp_source_strip(self->arena, &unit, compilations, self->store, stripped));
    RP_EACH (file, module->files)
        if (!rp_same_text(file->name, stripped->module.files.items[0].name))
            withhold(self, file->name);
    RP_EACH (option, module->options)
        if (rp_stripped_ignores(stripped, *option)) withhold(self, *option);
    *module = stripped->module;
    return NULL;
}

static bool is_private_flag(const redaction *self, const char *flag)
{
    bool ignored = rp_stripped_ignores(&(rp_stripped){0}, flag);
    RP_EACH (source, self->sources)
        ignored &= rp_stripped_ignores(source, flag);
    return ignored || strchr(flag, '/') || rp_is_listed(flag, "-I* -L* -B* -l* -i* -Wl,* -Wp,*");
}

/* Leaves out private flags, and the folders of any path that is not the system's. */
static const char *redact_text(redaction *self, const char *text)
{
    if (!text) return NULL;
    rp_strings words = rp_flag_words(self->arena, text), kept = {0};
    RP_EACH (word, words) {
        const char *first_slash = strchr(*word, '/');
        bool is_flag = **word == '-';
        bool is_private =
            is_flag ? is_private_flag(self, *word)
                    : first_slash && !rp_is_listed(*word, "/usr/* /lib* /bin/* /opt/rocm*");
        if (is_private) withhold(self, first_slash ? first_slash : *word);
        if (!is_private)
            *RP_PUSH(self->arena, kept) = *word;
        else if (!is_flag)
            *RP_PUSH(self->arena, kept) = rp_format(self->arena, ".../%s", basename(*word));
    }
    return rp_join(self->arena, kept, " ");
}

static rp_stack redact_stack(redaction *self, const rp_stack *stack)
{
    rp_arena *arena = self->arena;
    rp_stack kept = {.device = stack->device};
    RP_EACH (part, stack->components)
        *RP_PUSH(arena, kept.components) =
            (rp_component){.role = redact_text(self, part->role),
                           .path = redact_text(self, part->path),
                           .version = redact_text(self, part->version),
                           .build = part->build};
    kept.flags = rp_split(arena, redact_text(self, rp_join(arena, stack->flags, " ")), " ");
    RP_EACH (variable, stack->environment)
        rp_pairs_add(arena, &kept.environment, variable->name, redact_text(self, variable->value));
    return kept;
}

/* Assertions, debugging information and a compiler's record of its flags all leave text in one. */
static rp_error *drop_revealing_binaries(redaction *self, rp_golden *golden)
{
    size_t kept = 0;
    withhold(self, "/.reprise-"); /* the folder that it was compiled in */
    RP_EACH (binary, golden->binaries) {
        RP_SCRATCH(scratch);
        rp_bytes image;
        RP_TRY(rp_blob_read(scratch, self->store, &binary->blob, &image));
        bool reveals = false;
        RP_EACH (text, self->withheld)
            reveals |= memmem(image.data, image.size, *text, strlen(*text)) != NULL;
        if (!reveals) golden->binaries.items[kept++] = *binary;
    }
    golden->binaries.count = kept;
    return NULL;
}

rp_error *rp_redact(rp_step_search *search, rp_arena *arena, rp_recording *recording,
                    rp_store **out_store)
{
    redaction self = {.arena = arena, .store = rp_memory_store_new(arena)};
    self.store->next = rp_search_store(search);
    rp_program *program = &recording->program;
    for (size_t i = 0; i < program->modules.count; i++)
        if (program->modules.items[i].kind == RP_MODULE_SOURCE)
            RP_TRY(strip_module(&self, search, recording, i));
    rp_pairs skips = {0};
    RP_EACH (skip, program->skips)
        rp_pairs_add(arena, &skips, skip->name, "the whole program skips this target");
    program->skips = skips;
    RP_EACH (golden, recording->goldens) {
        golden->stack = redact_stack(&self, &golden->stack);
        RP_TRY(drop_revealing_binaries(&self, golden));
    }
    *out_store = self.store;
    return NULL;
}
