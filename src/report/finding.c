#include "report/finding.h"

#include "base/text.h"

enum { MOST_KERNELS_SHOWN = 12 };

static void add_kernel_changes(rp_arena *arena, const json_t *changes, rp_strings *lines)
{
    size_t count = json_array_size(changes);
    if (count) *RP_PUSH(arena, *lines) = "kernels that changed:";
    RP_JSON_EACH (change, changes)
        if (change.at < MOST_KERNELS_SHOWN)
            *RP_PUSH(arena, *lines) =
                rp_format(arena, "  %-8s %s", rp_json_get_text(change.value, "change"),
                          rp_json_get_text(change.value, "kernel"));
    if (count > MOST_KERNELS_SHOWN)
        *RP_PUSH(arena, *lines) = rp_format(arena, "  and %zu more", count - MOST_KERNELS_SHOWN);
}

rp_strings rp_finding_lines(rp_arena *arena, const json_t *result)
{
    rp_strings lines = {0};
    const char *finding = rp_json_get_text(result, "finding");
    if (finding) *RP_PUSH(arena, lines) = finding;
    add_kernel_changes(arena, json_object_get(result, "kernel_changes"), &lines);
    return lines;
}
