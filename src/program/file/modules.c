/* The source or binary of a kernel step, with its options. */
#include "program/file/loader.h"

#include "base/file.h"
#include "base/text.h"
#include "program/check.h"
#include "program/file/headers.h"
#include "program/options.h"

#include <elf.h>
#include <string.h>

static rp_error *read_options(rp_arena *arena, const rp_node *node, rp_option_reader *reader)
{
    if (node->kind == RP_NODE_TEXT) {
        rp_strings words = rp_split(arena, node->text, " \t\n");
        RP_EACH (word, words)
            RP_TRY(rp_at(node, rp_option_read(arena, reader, *word)));
    } else {
        RP_TRY(rp_node_expect(node, RP_NODE_LIST, "'options'"));
        RP_EACH (item, node->entries) {
            RP_TRY(rp_node_expect(item->value, RP_NODE_TEXT, "an option"));
            RP_TRY(rp_at(item->value, rp_option_read(arena, reader, item->value->text)));
        }
    }
    return rp_at(node, rp_option_read_end(reader));
}

static bool holds(rp_bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.size, text, strlen(text)) != NULL;
}

/* RP_MODULE_SOURCE if it is no GPU's. */
static rp_module_kind binary_kind(rp_bytes bytes)
{
    if (rp_bytes_start_with(bytes, ELFMAG) && bytes.size >= sizeof(Elf64_Ehdr)) {
        Elf64_Ehdr header;
        memcpy(&header, bytes.data, sizeof header);
        if (header.e_machine == EM_AMDGPU) return RP_MODULE_HIP;
        return header.e_machine == EM_CUDA ? RP_MODULE_CUDA : RP_MODULE_SOURCE;
    }
    if (rp_bytes_start_with(bytes, "__CLANG_OFFLOAD_BUNDLE__") ||
        rp_bytes_start_with(bytes, "CCOB"))
        return RP_MODULE_HIP;
    bool is_fat_binary = rp_bytes_start_with(bytes, "\x50\xed\x55\xba");
    bool is_ptx = holds(bytes, ".version") && holds(bytes, ".target") && holds(bytes, ".entry");
    return is_fat_binary || is_ptx ? RP_MODULE_CUDA : RP_MODULE_SOURCE;
}

static rp_error *load_binary(rp_loader *loader, const char *path, rp_module *module)
{
    rp_bytes bytes;
    RP_TRY(rp_file_check_size(path, RP_MOST_WHOLE_BLOB_MIB, "a binary"));
    RP_TRY(rp_file_map(loader->arena, path, &bytes));
    module->kind = binary_kind(bytes);
    if (module->kind == RP_MODULE_SOURCE)
        return rp_fail(RP_INVALID,
                       "%s is not an AMD code object or bundle, a cubin, a fat binary or PTX",
                       path);
    *RP_PUSH(loader->arena, module->files) =
        (rp_file){.name = rp_format(loader->arena, "%s", basename(path)),
                  .blob = rp_memory_store_add(loader->store, bytes)};
    return NULL;
}

static bool same_strings(rp_strings a, rp_strings b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0) return false;
    return a.count == b.count;
}

static uint64_t intern(rp_loader *loader, const rp_module *module)
{
    rp_program *program = loader->program;
    RP_EACH (other, program->modules)
        if (other->kind == module->kind && same_strings(other->options, module->options) &&
            same_strings(other->include_folders, module->include_folders) &&
            rp_module_same_files(other, module))
            return (uint64_t)(other - program->modules.items);
    *RP_PUSH(loader->arena, program->modules) = *module;
    return program->modules.count - 1;
}

static rp_error *build(rp_loader *loader, const rp_entry *file, const rp_node *options,
                       uint64_t *out_index)
{
    const char *path;
    rp_module module = {0};
    RP_TRY(rp_loader_path(loader, file->value, &path));
    if (strcmp(file->key->text, "binary") == 0) {
        if (options) return rp_fail_at(options, "a binary is not compiled, so takes no 'options'");
        RP_TRY(rp_at(file->value, load_binary(loader, path, &module)));
    } else {
        rp_option_reader reader = {0};
        if (options) RP_TRY(read_options(loader->arena, options, &reader));
        module.options = reader.options;
        RP_TRY(rp_at(file->value,
                     rp_gather_source(loader->arena, loader->store, loader->folder,
                                      file->value->text, reader.include_folders, &module)));
    }
    RP_TRY(rp_at(file->value, rp_module_check(&module)));
    *out_index = intern(loader, &module);
    if (*out_index < RP_MAX_WRITTEN_MODULES) return NULL;
    return rp_fail_at(file->value, "there are more than %d sources and sets of options",
                      RP_MAX_WRITTEN_MODULES);
}

/* Equal only for steps that spell their module alike. */
static const char *spelling(rp_arena *arena, const rp_entry *file, const rp_node *options)
{
    const rp_node *nodes[] = {file->key, file->value, options};
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t i = 0; i < RP_COUNT(nodes) && nodes[i]; i++) {
        fprintf(out, "%d %zu:%s", nodes[i]->kind, strlen(nodes[i]->text), nodes[i]->text);
        RP_EACH (item, nodes[i]->entries)
            fprintf(out, ",%zu:%s", strlen(item->value->text), item->value->text);
    }
    return rp_text_end(arena, &builder);
}

rp_error *rp_load_module(rp_loader *loader, const rp_node *step, uint64_t *out_index)
{
    RP_SCRATCH(scratch);
    const rp_entry *file;
    RP_TRY(rp_node_one_of(step, "source binary", &file));
    const rp_node *options = rp_node_find(step, "options");
    const char *key = spelling(scratch, file, options);
    uint64_t *index = rp_names_find(loader->modules, key);
    if (!index) {
        index = RP_NEW(loader->scratch, uint64_t, 1);
        RP_TRY(build(loader, file, options, index));
        rp_names_set(loader->modules, rp_format(loader->scratch, "%s", key), index);
    }
    *out_index = *index;
    return NULL;
}
