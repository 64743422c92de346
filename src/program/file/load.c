/* The top level of a program file: its name, sizes, cases and settings. */
#include "program/load.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "program/file/loader.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CASES = 4096 };

typedef struct {
    const char *name;
    const rp_node *node;
    bool chosen;
    rp_indices values; /* the one chosen, or those listed; else none */
} declared_size;

struct rp_program_file {
    const rp_node *root;
    RP_LIST(declared_size) sizes;
    rp_strings case_names;
    const rp_operator_rules *operators;
};

static rp_error *read_listed_values(rp_arena *arena, declared_size *size)
{
    const rp_node *list = size->node;
    if (list->entries.count == 0 || list->entries.count > MAX_CASES)
        return rp_fail_at(list, "a size lists 1 to %d values", MAX_CASES);
    RP_EACH (item, list->entries) {
        uint64_t value = 0;
        RP_TRY(rp_read_count((rp_sizes){0}, item->value, &value));
        RP_EACH (earlier, size->values)
            if (*earlier == value)
                return rp_fail_at(item->value, "%" PRIu64 " is listed twice", value);
        *RP_PUSH(arena, size->values) = value;
    }
    return NULL;
}

static rp_error *declare_sizes(rp_arena *arena, rp_program_file *file, rp_sizes chosen)
{
    const rp_node *sizes = rp_node_find(file->root, "sizes");
    if (!sizes) return NULL;
    RP_TRY(rp_node_expect(sizes, RP_NODE_MAP, "'sizes'"));
    if (sizes->entries.count > RP_MAX_SIZES)
        return rp_fail_at(sizes, "there are more than %d sizes", RP_MAX_SIZES);
    RP_EACH (entry, sizes->entries) {
        RP_TRY(rp_variable_name_check(entry->key));
        declared_size size = {.name = entry->key->text, .node = entry->value};
        if (size.node->kind == RP_NODE_LIST) RP_TRY(read_listed_values(arena, &size));
        const rp_size *choice = rp_sizes_find(chosen, size.name);
        if (choice) {
            size.chosen = true;
            size.values.count = 0;
            *RP_PUSH(arena, size.values) = choice->value;
        }
        *RP_PUSH(arena, file->sizes) = size;
    }
    return NULL;
}

/* Cases count through the lists as digits do, the last list fastest. */
static uint64_t value_in_case(const rp_program_file *file, const declared_size *size, size_t index)
{
    for (const declared_size *later = size + 1; later < file->sizes.items + file->sizes.count;
         later++)
        index /= RP_MAX(later->values.count, 1);
    return size->values.items[index % size->values.count];
}

static rp_error *name_cases(rp_arena *arena, rp_program_file *file)
{
    const rp_node *given = rp_node_find(file->root, "name");
    if (given) RP_TRY(rp_node_expect(given, RP_NODE_TEXT, "'name'"));
    const char *stem = given ? given->text : rp_path_stem(arena, file->root->path);
    size_t count = 1;
    RP_EACH (size, file->sizes) {
        count *= RP_MAX(size->values.count, 1);
        if (count > MAX_CASES)
            return rp_fail_at(size->node, "the sizes make more than %d cases", MAX_CASES);
    }
    for (size_t i = 0; i < count; i++) {
        RP_SCRATCH(scratch);
        const char *name = stem;
        RP_EACH (size, file->sizes)
            if (size->node->kind == RP_NODE_LIST)
                name = rp_format(scratch, "%s-%s%" PRIu64, name, size->name,
                                 value_in_case(file, size, i));
        RP_TRY(rp_at(given ? given : file->root, rp_name_check(name)));
        *RP_PUSH(arena, file->case_names) = rp_format(arena, "%s", name);
    }
    return NULL;
}

static rp_error *open_document(rp_arena *arena, const rp_node *root, rp_sizes chosen,
                               rp_program_file **out_file)
{
    rp_program_file *file = RP_NEW(arena, rp_program_file, 1);
    file->root = root;
    RP_TRY(rp_node_expect_keys(file->root, "name sizes buffers steps outputs seed wave skip",
                               "a program"));
    RP_TRY(declare_sizes(arena, file, chosen));
    RP_TRY(name_cases(arena, file));
    *out_file = file;
    return NULL;
}

rp_error *rp_program_file_open(rp_arena *arena, const char *path, rp_sizes chosen,
                               rp_program_file **out_file)
{
    const rp_node *root;
    RP_TRY(rp_document_read(arena, path, &root));
    return open_document(arena, root, chosen, out_file);
}

rp_error *rp_program_file_parse(rp_arena *arena, const char *label, const char *text,
                                rp_program_file **out_file)
{
    const rp_node *root;
    RP_TRY(rp_document_parse(arena, label, (rp_bytes){(const uint8_t *)text, strlen(text)}, &root));
    return open_document(arena, root, (rp_sizes){0}, out_file);
}

void rp_program_file_allow_operators(rp_program_file *file, const rp_operator_rules *rules)
{
    file->operators = rules;
}

bool rp_program_file_has_size(const rp_program_file *file, const char *name)
{
    RP_EACH (size, file->sizes)
        if (strcmp(size->name, name) == 0) return true;
    return false;
}

size_t rp_program_file_case_count(const rp_program_file *file)
{
    return file->case_names.count;
}

const char *rp_program_file_case_name(const rp_program_file *file, size_t index)
{
    return file->case_names.items[index];
}

static rp_error *settle_range(rp_sizes scope, const declared_size *size, const rp_size *fallback,
                              uint64_t *out_value)
{
    const rp_node *range = size->node, *min = rp_node_find(range, "min"), *max;
    uint64_t least = 0, most = 0;
    RP_TRY(rp_node_expect_keys(range, "min max", "a range"));
    RP_TRY(rp_node_require(range, "max", &max));
    if (min) RP_TRY(rp_read_count(scope, min, &least));
    RP_TRY(rp_read_count(scope, max, &most));
    if (least > most) return rp_fail_at(range, "'min' is above 'max'");
    *out_value = size->chosen ? size->values.items[0] : fallback ? fallback->value : most;
    if (*out_value >= least && *out_value <= most) return NULL;
    return rp_fail_at(range, "%s=%" PRIu64 " is outside its range, %" PRIu64 " to %" PRIu64,
                      size->name, *out_value, least, most);
}

static rp_error *settle_sizes(rp_loader *loader, const rp_program_file *file, size_t index,
                              rp_sizes defaults)
{
    RP_EACH (size, file->sizes) {
        rp_size settled = {.name = rp_format(loader->arena, "%s", size->name)};
        if (size->node->kind == RP_NODE_MAP)
            RP_TRY(settle_range(loader->scope, size, rp_sizes_find(defaults, size->name),
                                &settled.value));
        else if (size->values.count)
            settled.value = value_in_case(file, size, index);
        else
            RP_TRY(rp_read_count(loader->scope, size->node, &settled.value));
        *RP_PUSH(loader->arena, loader->program->sizes) = settled;
        *RP_PUSH(loader->scratch, loader->scope) = settled;
    }
    return NULL;
}

static rp_error *load_seed(rp_loader *loader, const rp_node *node)
{
    return rp_read_count(loader->scope, node, &loader->program->seed);
}

static rp_error *load_wave(rp_loader *loader, const rp_node *node)
{
    RP_TRY(rp_read_count(loader->scope, node, &loader->program->wave));
    if (loader->program->wave == 32 || loader->program->wave == 64) return NULL;
    return rp_fail_at(node, "'wave' must be 32 or 64");
}

static rp_error *load_skips(rp_loader *loader, const rp_node *node)
{
    RP_TRY(rp_node_expect_keys(node, RP_TARGET_FAMILIES, "'skip'"));
    RP_EACH (entry, node->entries) {
        if (entry->value->kind != RP_NODE_TEXT || !*entry->value->text)
            return rp_fail_at(entry->value, "a skip needs a reason");
        rp_pairs_add(loader->arena, &loader->program->skips, rp_loader_text(loader, entry->key),
                     rp_loader_text(loader, entry->value));
    }
    return NULL;
}

rp_error *rp_program_file_load(rp_arena *arena, const rp_program_file *file, size_t index,
                               rp_sizes defaults, uint64_t capacity, rp_program *out_program,
                               rp_store **out_store)
{
    /* In the order in which they depend on each other. */
    static const struct {
        const char *key;
        rp_error *(*load)(rp_loader *loader, const rp_node *node);
        bool required;
    } sections[] = {
        {"seed", load_seed, false},     {"wave", load_wave, false},
        {"skip", load_skips, false},    {"buffers", rp_load_buffers, true},
        {"steps", rp_load_steps, true}, {"outputs", rp_load_outputs, true},
    };
    RP_SCRATCH(scratch);
    rp_program program = {.name = rp_format(arena, "%s", file->case_names.items[index])};
    rp_loader loader = {.arena = arena,
                        .scratch = scratch,
                        .folder = rp_path_folder(scratch, file->root->path),
                        .program = &program,
                        .capacity = capacity,
                        .operators = file->operators,
                        .store = rp_memory_store_new(arena),
                        .buffers = rp_names_new(scratch),
                        .modules = rp_names_new(scratch)};
    RP_TRY(settle_sizes(&loader, file, index, defaults));
    for (size_t i = 0; i < RP_COUNT(sections); i++) {
        const rp_node *node = rp_node_find(file->root, sections[i].key);
        if (sections[i].required) RP_TRY(rp_node_require(file->root, sections[i].key, &node));
        if (node) RP_TRY(sections[i].load(&loader, node));
    }
    RP_TRY(rp_digest_recipes(&loader));
    RP_TRY(rp_interrupt_check());
    RP_TRY(rp_at(file->root, rp_program_check(&program)));
    *out_program = program;
    *out_store = loader.store;
    return NULL;
}
