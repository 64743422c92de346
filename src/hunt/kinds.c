#include "hunt/kinds.h"

#include "generate/replace.h"

/* The part that any packed intrinsic is, beside that of its family; and one that every kernel has.
 */
#define PACKED "packed"
#define COPY "copy"
#define CONVERT "convert"

static const char *const SYMPTOM_NAMES[] = {
    [RP_WRONG] = "wrong",
    [RP_DEVICE_FAULT] = "fault",
    [RP_COMPILER_FAILS] = "crash",
    [RP_COMPILER_HANGS] = "hang",
};

static const char *with_width(rp_arena *arena, const char *family, rp_gen_use use)
{
    return use.operation->types ? rp_format(arena, "%s_%u", family, rp_gen_width(use.type))
                                : family;
}

/* NULL for what every kernel has, or what only serves another statement. */
static const char *part_of(rp_arena *arena, const rp_gen_statement *it)
{
    if (it->use.operation) return with_width(arena, it->use.operation->family, it->use);
    switch (it->kind) {
    case RP_GEN_LOCAL: return it->member_count ? "struct" : "array";
    case RP_GEN_SHARED: return "shared";
    case RP_GEN_GLOBAL: return "global";
    case RP_GEN_IF: return "branch";
    case RP_GEN_LOOP: return "loop";
    default: return NULL;
    }
}

static bool is_packed(const rp_gen_statement *it)
{
    return rp_gen_is_among(it->use.operation, rp_gen_packed_intrinsics);
}

/* Whether it fails with operations of so many families at `at`. */
static bool fail_in_families(rp_tester *tester, const rp_suspect *suspect, size_t at,
                             rp_gen_kernels others, unsigned families)
{
    RP_SCRATCH(scratch);
    const rp_gen_kernel *failing =
        rp_batch_find_first(scratch, tester, others, suspect->seen.symptom, &(rp_observation){0});
    if (!failing || families == 1) return failing;
    const char *family = failing->statements.items[at].use.operation->family;
    rp_gen_kernels rest = {0};
    for (const rp_gen_kernel *it = failing; it < others.items + others.count; it++)
        if (!rp_same_text(it->statements.items[at].use.operation->family, family))
            *RP_PUSH(scratch, rest) = *it;
    return fail_in_families(tester, suspect, at, rest, families - 1);
}

/* NULL if others can replace it. One other family is too few: it may compile to the same thing. */
static const char *essential_part(rp_arena *arena, rp_tester *tester, const rp_suspect *suspect,
                                  size_t at)
{
    RP_SCRATCH(scratch);
    const rp_gen_statement *it = &suspect->kernel.statements.items[at];
    if (it->kind != RP_GEN_COMPUTE) return part_of(arena, it);
    const rp_gen_operations *tables[] = {&rp_gen_comparisons, &rp_gen_arithmetic,
                                         &rp_gen_bit_intrinsics, &rp_gen_float_comparisons,
                                         &rp_gen_float_operations};
    rp_gen_kernels plain = {0}, packed = {0};
    for (size_t i = 0; i < RP_COUNT(tables); i++)
        rp_gen_replace(scratch, &suspect->kernel, at, *tables[i], &plain);
    if (fail_in_families(tester, suspect, at, plain, 2)) return NULL;
    if (is_packed(it))
        rp_gen_replace(scratch, &suspect->kernel, at, rp_gen_packed_intrinsics, &packed);
    return fail_in_families(tester, suspect, at, packed, 1) ? with_width(arena, PACKED, it->use)
                                                            : part_of(arena, it);
}

const char *rp_kind_of(rp_arena *arena, rp_tester *tester, const char *family,
                       const rp_suspect *reduced)
{
    /* Conversions only join the rest, and come in too many widths to tell anything. */
    rp_strings essential = {0}, conversions = {0}, all = {0};
    for (size_t at = 0; at < reduced->kernel.statements.count; at++) {
        const char *part = part_of(arena, &reduced->kernel.statements.items[at]);
        if (!part) continue;
        rp_strings_intern(arena, &all, part);
        if (rp_starts_with(part, CONVERT))
            rp_strings_intern(arena, &conversions, part);
        else if ((part = essential_part(arena, tester, reduced, at)))
            rp_strings_intern(arena, &essential, part);
    }
    rp_strings parts = essential.count ? essential : conversions.count ? conversions : all;
    if (!parts.count) *RP_PUSH(arena, parts) = COPY;
    rp_strings_sort(parts);
    enum { MOST_PARTS = 12 }; /* that a file's name has room for */
    parts.count = RP_MIN(parts.count, MOST_PARTS);
    return rp_format(arena, "%s-%s-%s", family, SYMPTOM_NAMES[reduced->seen.symptom],
                     rp_join(arena, parts, "-"));
}

rp_kind rp_kind_parse(rp_arena *arena, const char *name)
{
    rp_strings words = rp_split(arena, name, "-");
    for (rp_symptom symptom = RP_WRONG; words.count > 2 && symptom < RP_COUNT(SYMPTOM_NAMES);
         symptom++)
        if (rp_same_text(words.items[1], SYMPTOM_NAMES[symptom]))
            return (rp_kind){words.items[0], symptom, {words.items + 2, words.count - 2, 0}};
    return (rp_kind){.symptom = RP_RIGHT};
}

static bool has_part(const rp_gen_kernel *kernel, const char *part)
{
    RP_SCRATCH(scratch);
    RP_EACH (it, kernel->statements)
        if (rp_same_text(part_of(scratch, it), part) ||
            (is_packed(it) && rp_same_text(with_width(scratch, PACKED, it->use), part)))
            return true;
    return rp_same_text(part, COPY);
}

bool rp_kind_fits(const rp_kind *kind, const rp_gen_kernel *kernel)
{
    RP_EACH (part, kind->parts)
        if (!has_part(kernel, *part)) return false;
    return true;
}
