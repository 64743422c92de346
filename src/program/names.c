#include "program/names.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <search.h>
#include <string.h>

bool rp_is_plain_text(const char *text)
{
    for (size_t length; text && *text; text += length) {
        uint32_t code;
        length = rp_utf8_decode(text, &code);
        if (!length || code < ' ' || (code >= 0x7f && code < 0xa0)) return false;
    }
    return text != NULL;
}

size_t rp_identifier_length(const char *text)
{
    size_t length = 0;
    while (isalnum((uint8_t)text[length]) || text[length] == '_')
        length++;
    return isdigit((uint8_t)*text) ? 0 : length;
}

rp_error *rp_label_check(const char *label)
{
    if (!label || !*label) return rp_fail(RP_INVALID, "a name is empty");
    if (rp_is_plain_text(label)) return NULL;
    return rp_fail(RP_INVALID, "a name has a control character or is not UTF-8");
}

static const char *name_fault(const char *name, size_t length)
{
    if (length > NAME_MAX) return "is longer than 255 bytes";
    if (strcspn(name, "/\\") < length) return "has a slash in it";
    if (length <= 2 && strspn(name, ".") >= length) return "is empty, '.' or '..'";
    return NULL;
}

rp_error *rp_name_check(const char *name)
{
    RP_TRY(rp_label_check(name));
    size_t length = strlen(name);
    if (length > RP_MAX_NAME)
        return rp_fail(RP_INVALID,
                       "a name of %zu bytes is longer than %d bytes, so it cannot name a file",
                       length, RP_MAX_NAME);
    const char *fault = name_fault(name, length);
    if (!fault) return NULL;
    return rp_fail(RP_INVALID, "the name '%s' %s, so it cannot name a file", name, fault);
}

rp_error *rp_relative_path_check(const char *path)
{
    RP_TRY(rp_label_check(path));
    if (strlen(path) > 2048) return rp_fail(RP_INVALID, "a path is longer than 2048 bytes");
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        const char *fault = name_fault(part, length);
        if (fault) return rp_fail(RP_INVALID, "a part of the path '%s' %s", path, fault);
        part += length;
        if (!*part) return NULL;
    }
}

rp_error *rp_cpp_name_check(const char *name)
{
    RP_TRY(rp_label_check(name));
    /* No '%' or '?', which spell braces and '#' in digraphs and trigraphs. */
    bool sound = !strpbrk(name, "\"'`;{}#\\%?@") && !strstr(name, "//") && !strstr(name, "/*") &&
                 !strstr(name, "*/");
    long depth = 0;
    for (const char *at = name; *at && depth >= 0; at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (sound && depth == 0) return NULL;
    return rp_fail(RP_INVALID, "'%s' is not a C++ name such as ns::reduce<float, 256>", name);
}

struct rp_names {
    rp_arena *arena;
    void *tree;
};

typedef struct {
    const char *name;
    const void *value;
} entry;

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

rp_names *rp_names_new(rp_arena *arena)
{
    rp_names *names = RP_NEW(arena, rp_names, 1);
    names->arena = arena;
    rp_arena_own_tree(arena, &names->tree);
    return names;
}

void *rp_names_find(const rp_names *names, const char *name)
{
    entry **node = tfind(&(entry){.name = name}, &names->tree, compare_entries);
    return node ? (void *)(*node)->value : NULL;
}

void *rp_names_set(rp_names *names, const char *name, const void *value)
{
    entry *added = RP_NEW(names->arena, entry, 1);
    added->name = name;
    entry **node = tsearch(added, &names->tree, compare_entries);
    if (!node) rp_out_of_memory();
    const void *replaced = (*node)->value;
    (*node)->value = value;
    return (void *)replaced;
}
