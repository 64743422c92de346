/* An entry is: the digest of the rest; the key; the identity of its dependencies; their paths and
 * then the names, as two lists of strings that each end in an empty one; the image. An alias is
 * a file of its own, which names an entry. */
#include "target/cache.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    rp_digest rest, key, dependencies;
} entry_head;

/* A header can change what a source is prepared to, by its macros. So an alias does not hold for an
 * entry that was made again, under the same key, after such a change. */
typedef struct {
    rp_digest alias, key, dependencies;
} alias_file;

static const char *folder_path(rp_arena *arena)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || !*cache) cache = home && *home ? rp_format(arena, "%s/.cache", home) : NULL;
    return cache ? rp_format(arena, "%s/reprise", cache) : NULL;
}

const char *rp_cache_folder(rp_arena *arena)
{
    const char *folder = folder_path(arena);
    rp_error *error = folder ? rp_make_private_folder(folder) : NULL;
    if (error) folder = NULL;
    rp_error_free(error);
    return folder;
}

static const char *entry_path(rp_arena *arena, const rp_digest *key)
{
    const char *folder = folder_path(arena);
    return folder ? rp_format(arena, "%s/%s", folder, rp_digest_hex(key).text) : NULL;
}

static rp_bytes read_file(rp_arena *arena, const rp_digest *name)
{
    const char *path = entry_path(arena, name);
    rp_bytes bytes = {0};
    if (path) rp_error_free(rp_file_read(arena, path, &bytes));
    return bytes;
}

static void write_file(const rp_digest *name, const void *data, size_t size)
{
    RP_SCRATCH(scratch);
    if (rp_cache_folder(scratch))
        rp_error_free(rp_file_write(entry_path(scratch, name), data, size));
}

static void keep_alias(const rp_digest *alias, const entry_head *head)
{
    if (alias)
        write_file(alias, &(alias_file){*alias, head->key, head->dependencies}, sizeof(alias_file));
}

bool rp_cache_add_file(rp_hasher *key, const char *path)
{
    struct stat status;
    rp_hasher_add_text(key, path);
    if (stat(path, &status)) return false;
    int64_t identity[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                          status.st_mtim.tv_sec,  status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec};
    rp_hasher_add(key, identity, sizeof identity);
    return true;
}

static rp_digest identity_of(rp_strings paths)
{
    rp_hasher *hasher = rp_hasher_begin();
    RP_EACH (path, paths)
        rp_cache_add_file(hasher, *path);
    return rp_hasher_end(hasher);
}

/* The entry was read with a NUL after it, so no string runs past `end`. */
static rp_strings take_strings(rp_arena *arena, const char **at, const char *end)
{
    rp_strings strings = {0};
    for (; *at < end && **at; *at += strlen(*at) + 1)
        *RP_PUSH(arena, strings) = *at;
    *at = *at < end ? *at + 1 : end;
    return strings;
}

/* NULL unless it is whole, and its dependencies are as they were. */
static const entry_head *read_entry(rp_arena *arena, const rp_digest *key, rp_binary *out_binary)
{
    rp_bytes entry = read_file(arena, key);
    if (entry.size < sizeof(entry_head)) return NULL;

    const entry_head *head = (const entry_head *)entry.data;
    rp_digest rest = rp_sha256(&head->key, entry.size - sizeof head->rest);
    if (!rp_digest_equal(&rest, &head->rest) || !rp_digest_equal(key, &head->key)) return NULL;

    const char *at = (const char *)(head + 1), *end = (const char *)entry.data + entry.size;
    rp_digest dependencies = identity_of(take_strings(arena, &at, end));
    if (!rp_digest_equal(&dependencies, &head->dependencies)) return NULL;

    rp_strings names = take_strings(arena, &at, end);
    /* A copy, because loaders of ELF images expect them aligned. */
    size_t size = (size_t)(end - at);
    *out_binary = (rp_binary){.image = {rp_copy(arena, at, size), size}};
    for (size_t i = 0; i + 1 < names.count; i += 2)
        rp_pairs_add(arena, &out_binary->names, names.items[i], names.items[i + 1]);
    return head;
}

bool rp_cache_find(rp_arena *arena, const rp_digest *key, const rp_digest *alias,
                   rp_binary *out_binary)
{
    const entry_head *head = read_entry(arena, key, out_binary);
    if (head) keep_alias(alias, head);
    return head;
}

bool rp_cache_find_by_alias(rp_arena *arena, const rp_digest *alias, rp_binary *out_binary)
{
    rp_bytes bytes = read_file(arena, alias);
    const alias_file *file = (const alias_file *)bytes.data;
    if (bytes.size != sizeof *file || !rp_digest_equal(alias, &file->alias)) return false;
    rp_binary binary;
    const entry_head *head = read_entry(arena, &file->key, &binary);
    if (!head || !rp_digest_equal(&head->dependencies, &file->dependencies)) return false;
    *out_binary = binary;
    return true;
}

void rp_cache_keep(const rp_digest *key, const rp_digest *alias, const rp_binary *binary,
                   rp_strings dependencies)
{
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fwrite(&(entry_head){.key = *key, .dependencies = identity_of(dependencies)},
           sizeof(entry_head), 1, out);
    RP_EACH (dependency, dependencies)
        fprintf(out, "%s%c", *dependency, 0);
    fputc(0, out);
    RP_EACH (name, binary->names)
        fprintf(out, "%s%c%s%c", name->name, 0, name->value, 0);
    fputc(0, out);
    fwrite(binary->image.data, 1, binary->image.size, out);
    entry_head *head = (entry_head *)rp_text_end(scratch, &builder);
    head->rest = rp_sha256(&head->key, builder.size - sizeof head->rest);
    write_file(key, head, builder.size);
    keep_alias(alias, head);
}
