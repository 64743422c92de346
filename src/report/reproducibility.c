#include "report/reproducibility.h"

#include "report/terminal.h"

#include <inttypes.h>

static json_t *find_group(json_t *groups, const json_t *result, const json_t *step)
{
    json_t *group = json_pack("{sO? sO? sO?}", "target", json_object_get(result, "target"),
                              "operator", json_object_get(step, "operator"), "algorithm",
                              json_object_get(step, "algorithm"));
    RP_SCRATCH(scratch);
    rp_json_own(scratch, group);
    char *key = json_dumps(group, 0);
    if (!key) rp_out_of_memory();
    rp_arena_defer(scratch, free, key);
    if (!json_object_get(groups, key)) json_object_set(groups, key, group);
    return json_object_get(groups, key);
}

static void add_step(json_t *group, const json_t *step)
{
    static const char *const sums[] = {"compared", "differing"};
    static const char *const maxima[] = {"elements", "max_ulp", "max_difference"};
    rp_json_set_count(group, "steps", rp_json_get_count(group, "steps") + 1);
    for (size_t i = 0; i < RP_COUNT(sums); i++)
        rp_json_set_count(group, sums[i],
                          rp_json_get_count(group, sums[i]) + rp_json_get_count(step, sums[i]));
    for (size_t i = 0; i < RP_COUNT(maxima); i++) {
        json_t *value = json_object_get(step, maxima[i]);
        if (json_is_number(value) &&
            json_number_value(value) >= json_number_value(json_object_get(group, maxima[i])))
            json_object_set(group, maxima[i], value);
    }
    json_object_set_new(group, "reproducible",
                        rp_json_get_count(group, "compared")
                            ? json_boolean(!rp_json_get_count(group, "differing"))
                            : json_null());
}

void rp_reproducibility_gather(json_t *document)
{
    RP_SCRATCH(scratch);
    json_t *groups = rp_json_own(scratch, json_object()), *group;
    RP_JSON_EACH (result, json_object_get(document, "results"))
        RP_JSON_EACH (step, json_object_get(result.value, "reproducibility"))
            add_step(find_group(groups, result.value, step.value), step.value);
    json_object_del(document, "reproducibility");
    const char *key;
    json_object_foreach(groups, key, group)
        rp_json_append(document, "reproducibility", json_incref(group));
}

static const char *finding(rp_arena *arena, const json_t *group)
{
    uint64_t compared = rp_json_get_count(group, "compared");
    uint64_t differing = rp_json_get_count(group, "differing");
    if (!compared) return "unknown: its inputs varied";
    if (!differing)
        return rp_format(arena, "reproducible in %" PRIu64 " of %" PRIu64 " repeats", compared,
                         compared);
    const char *text =
        rp_format(arena, "varies in %" PRIu64 " of %" PRIu64 " repeats", differing, compared);
    if (!json_object_get(group, "max_ulp")) return text;
    return rp_format(arena, "%s: up to %" PRIu64 " elements, by up to %.3g and %" PRIu64 " ULP",
                     text, rp_json_get_count(group, "elements"),
                     json_number_value(json_object_get(group, "max_difference")),
                     rp_json_get_count(group, "max_ulp"));
}

static const char *text_of(const json_t *group, const char *key)
{
    const char *text = rp_json_get_text(group, key);
    return text ? text : "";
}

void rp_reproducibility_print(FILE *out, const json_t *document)
{
    RP_SCRATCH(scratch);
    RP_JSON_EACH (group, json_object_get(document, "reproducibility")) {
        if (!group.at) rp_print_line(out, "repeats against the first run, bit for bit:");
        const char *what = rp_format(scratch, "%s %s", text_of(group.value, "operator"),
                                     text_of(group.value, "algorithm"));
        rp_print_line(out, "    %-4s  %-28s  %s", text_of(group.value, "target"), what,
                      finding(scratch, group.value));
    }
}
