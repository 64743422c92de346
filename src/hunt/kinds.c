#include "hunt/kinds.h"

#include <stdlib.h>
#include <string.h>

static const char *const SYMPTOM_NAMES[] = {
    [RP_WRONG] = "wrong",
    [RP_DEVICE_FAULT] = "fault",
    [RP_COMPILER_FAILS] = "crash",
    [RP_COMPILER_HANGS] = "hang",
};

/* NULL for what every kernel has, or what only serves another statement. */
static const char *family_of(const rp_gen_statement *it)
{
    if (it->use.operation) return it->use.operation->family;
    switch (it->kind) {
    case RP_GEN_LOCAL: return it->member_count ? "struct" : "array";
    case RP_GEN_SHARED: return "shared";
    case RP_GEN_GLOBAL: return "global";
    case RP_GEN_IF: return "branch";
    case RP_GEN_LOOP: return "loop";
    default: return NULL;
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *rp_kind_name(rp_arena *arena, const char *family, rp_symptom symptom,
                         const rp_gen_kernel *reduced)
{
    rp_strings parts = {0};
    RP_EACH (it, reduced->statements)
        if (family_of(it)) rp_strings_intern(arena, &parts, family_of(it));
    if (!parts.count) *RP_PUSH(arena, parts) = "copy";
    qsort(parts.items, parts.count, sizeof *parts.items, by_text);
    return rp_format(arena, "%s-%s-%.180s", family, SYMPTOM_NAMES[symptom],
                     rp_join(arena, parts, "-"));
}

bool rp_is_kind_name(const char *name, const char *family)
{
    RP_SCRATCH(scratch);
    for (rp_symptom symptom = RP_WRONG; symptom < RP_COUNT(SYMPTOM_NAMES); symptom++)
        if (rp_starts_with(name, rp_format(scratch, "%s-%s-", family, SYMPTOM_NAMES[symptom])))
            return true;
    return false;
}

static bool has_like(const rp_gen_kernel *kernel, const rp_gen_statement *wanted)
{
    RP_EACH (it, kernel->statements)
        if (it->use.operation == wanted->use.operation && it->use.type == wanted->use.type &&
            it->use.source == wanted->use.source && rp_same_text(family_of(it), family_of(wanted)))
            return true;
    return false;
}

bool rp_kernel_has_pattern(const rp_gen_kernel *kernel, const rp_gen_kernel *reduced)
{
    RP_EACH (it, reduced->statements)
        if (family_of(it) && !has_like(kernel, it)) return false;
    return true;
}
