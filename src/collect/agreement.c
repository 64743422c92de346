#include "collect/agreement.h"

#include "base/text.h"
#include "result/result.h"

/* `close` beside a golden means that the golden's own repeats differed. */
static bool is_known_to_vary(const json_t *result, const json_t *output)
{
    return rp_json_get_flag(output, "varies") ||
           (json_object_get(result, "stack_changes") &&
            (rp_result_verdict(output) == RP_VERDICT_CLOSE ||
             rp_result_verdict(output) == RP_VERDICT_UNCHECKED));
}

static const char *signature_of(rp_arena *arena, const json_t *result, const bool *varies)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fputs(rp_verdict_name(rp_result_verdict(result)), out);
    RP_JSON_EACH (output, json_object_get(result, "outputs")) {
        const char *sha256 = rp_json_get_text(output.value, "sha256");
        if (sha256 && !varies[output.at]) fputs(sha256, out);
    }
    return rp_text_end(arena, &builder);
}

static void mark_peers(const json_t *peers)
{
    RP_SCRATCH(scratch);
    size_t count = json_array_size(peers), outputs = 0;
    RP_JSON_EACH (peer, peers)
        outputs = RP_MAX(outputs, json_array_size(json_object_get(peer.value, "outputs")));
    bool *varies = RP_NEW(scratch, bool, outputs);
    RP_JSON_EACH (peer, peers)
        RP_JSON_EACH (output, json_object_get(peer.value, "outputs"))
            varies[output.at] |= is_known_to_vary(peer.value, output.value);

    rp_strings signatures = {0};
    size_t *side = RP_NEW(scratch, size_t, count), *votes = RP_NEW(scratch, size_t, count);
    RP_JSON_EACH (peer, peers) {
        side[peer.at] =
            rp_strings_intern(scratch, &signatures, signature_of(scratch, peer.value, varies));
        votes[side[peer.at]]++;
    }
    size_t most = 0;
    for (size_t i = 0; i < signatures.count; i++)
        most = RP_MAX(most, votes[i]);
    RP_JSON_EACH (peer, peers)
        if (votes[side[peer.at]] < most || (count == 2 && signatures.count == 2))
            json_object_set_new(peer.value, "disagrees",
                                json_pack("{so so}", "with",
                                          rp_json_count(count - votes[side[peer.at]]), "of",
                                          rp_json_count(count)));
}

void rp_mark_disagreement(const json_t *results)
{
    RP_SCRATCH(scratch);
    json_t *models = rp_json_own(scratch, json_object());
    RP_JSON_EACH (result, results) {
        const char *model = rp_json_get_text(result.value, "device");
        json_object_del(result.value, "disagrees");
        if (model && !rp_json_get_flag(result.value, "unfinished"))
            rp_json_append(models, model, json_incref(result.value));
    }
    for (void *at = json_object_iter(models); at; at = json_object_iter_next(models, at))
        mark_peers(json_object_iter_value(at));
}

static const char *fact_of(const json_t *owner, const char *list, const char *what)
{
    RP_JSON_EACH (fact, json_object_get(owner, list))
        if (rp_same_text(rp_json_get_text(fact.value, "what"), what))
            return rp_json_get_text(fact.value, "value");
    return NULL;
}

/* A fact in `owner`'s list that is not so in `other`'s. */
static const char *find_difference(rp_arena *arena, json_t *owner, const char *list,
                                   const json_t *other)
{
    RP_JSON_EACH (fact, json_object_get(owner, list)) {
        const char *what = rp_json_get_text(fact.value, "what");
        const char *here = fact_of(owner, list, what), *there = fact_of(other, list, what);
        /* A case loads only the libraries that it needs. */
        if (!what || !here || rp_same_text(what, "device") || rp_same_text(here, there) ||
            (!there && rp_same_text(list, "libraries")))
            continue;
        return rp_format(
            arena, "no one stack ran every case: %s is \"%s\" for %s, but \"%s\" for %s", what,
            here, rp_result_place(arena, owner), there ? there : "", rp_result_place(arena, other));
    }
    return NULL;
}

static json_t *first_with(json_t *firsts, const char *key, json_t *candidate)
{
    if (!json_object_get(firsts, key)) json_object_set(firsts, key, candidate);
    return json_object_get(firsts, key);
}

const char *rp_find_mixed_stacks(rp_arena *arena, const json_t *document)
{
    json_t *firsts = rp_json_own(arena, json_object());
    const char *difference = NULL;
    RP_JSON_EACH (device, json_object_get(document, "devices")) {
        const char *kind = rp_json_get_text(device.value, "kind");
        json_t *first = kind ? first_with(firsts, kind, device.value) : device.value;
        if (!difference) difference = find_difference(arena, device.value, "stack", first);
        if (!difference) difference = find_difference(arena, first, "stack", device.value);
    }
    RP_JSON_EACH (result, json_object_get(document, "results"))
        RP_JSON_EACH (library, json_object_get(result.value, "libraries")) {
            const char *model = rp_json_get_text(result.value, "device");
            const char *what = rp_json_get_text(library.value, "what");
            if (difference || !model || !what) continue;
            json_t *first =
                first_with(firsts, rp_format(arena, "%s %s", model, what), result.value);
            difference = find_difference(arena, result.value, "libraries", first);
        }
    return difference;
}
