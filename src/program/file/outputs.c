/* Outputs, their rules, and the truths they expect. */
#include "program/file/loader.h"

#include "program/check.h"
#include "program/load.h"

#include <string.h>

#define RULE_KEYS "exact ulp atol rtol rms"

static rp_error *read_rule_entry(rp_sizes scope, const rp_entry *entry, rp_rule *rule)
{
    const char *key = entry->key->text;
    if (strcmp(key, "exact") == 0) {
        bool exact = false;
        rule->kind = RP_RULE_EXACT;
        RP_TRY(rp_read_element(scope, entry->value, RP_BOOL, &exact));
        return exact ? NULL : rp_fail_at(entry->value, "'exact' is true, or left out");
    }
    if (strcmp(key, "ulp") == 0) {
        rule->kind = RP_RULE_ULP;
        return rp_read_count(scope, entry->value, &rule->ulp);
    }
    bool is_rms = strcmp(key, "rms") == 0;
    rule->kind = is_rms ? RP_RULE_RMS : RP_RULE_NEAR;
    double *bound = is_rms ? &rule->rms : strcmp(key, "atol") == 0 ? &rule->atol : &rule->rtol;
    return rp_read_element(scope, entry->value, RP_F64, bound);
}

/* From a map whose keys are checked. */
static rp_error *read_rule(rp_sizes scope, const rp_node *map, rp_type type, rp_rule *out_rule)
{
    const char *previous = NULL;
    *out_rule = (rp_rule){0};
    RP_EACH (entry, map->entries) {
        const char *key = entry->key->text;
        if (strcmp(key, "expect") == 0 || strcmp(key, "type") == 0) continue;
        rp_rule_kind before = out_rule->kind;
        RP_TRY(read_rule_entry(scope, entry, out_rule));
        if (previous && before != out_rule->kind)
            return rp_fail_at(entry->key, "'%s' cannot go with '%s'", key, previous);
        RP_TRY(rp_at(entry->value, rp_rule_check(out_rule, type)));
        previous = key;
    }
    return NULL;
}

rp_error *rp_rule_parse(const char *text, rp_type *out_type, rp_rule *out_rule)
{
    RP_SCRATCH(scratch);
    const rp_node *map;
    RP_TRY(
        rp_document_parse(scratch, "rule", (rp_bytes){(const uint8_t *)text, strlen(text)}, &map));
    RP_TRY(rp_node_expect_keys(map, RULE_KEYS " type", "a rule"));
    const rp_node *type = rp_node_find(map, "type");
    *out_type = RP_BYTES;
    if (type) RP_TRY(rp_read_type(type, out_type));
    return read_rule((rp_sizes){0}, map, type ? *out_type : RP_F64, out_rule);
}

static rp_error *load_expectation(rp_loader *loader, const rp_node *node, rp_output *output)
{
    const rp_buffer *buffers = loader->program->buffers.items,
                    *own = &buffers[output->view.range.buffer];
    rp_array truth = {0};
    if (node->kind != RP_NODE_MAP) {
        RP_TRY(rp_loader_array(loader, node, own->type, &truth));
        RP_TRY(rp_array_expect(node, &truth, own));
        output->expect = RP_NEW(loader->arena, rp_blob, 1);
        return rp_loader_add_array(loader, node, truth, output->expect);
    }
    const rp_node *name;
    rp_range other;
    RP_TRY(rp_node_expect_keys(node, "buffer", "'expect'"));
    RP_TRY(rp_node_require(node, "buffer", &name));
    RP_TRY(rp_loader_buffer(loader, name, &other));
    if (other.buffer == output->view.range.buffer)
        return rp_fail_at(name, "%s cannot expect itself", own->name);
    output->expect_buffer = other.buffer;
    truth.type = buffers[other.buffer].type;
    truth.shape = other.size == output->view.range.size ? own->shape : buffers[other.buffer].shape;
    return rp_array_expect(name, &truth, own);
}

static rp_error *load_output(rp_loader *loader, const rp_entry *entry, rp_output *output)
{
    rp_range whole;
    RP_TRY(rp_loader_buffer(loader, entry->key, &whole));
    output->name = loader->program->buffers.items[whole.buffer].name;
    output->view = rp_buffer_view(loader->program, whole.buffer);
    output->after = output->expect_buffer = RP_NONE;
    const rp_node *map = entry->value, *expect = rp_node_find(map, "expect");
    if (map->kind == RP_NODE_NULL) return NULL;
    RP_TRY(rp_node_expect_keys(map, RULE_KEYS " expect", "an output"));
    RP_TRY(read_rule(loader->scope, map, output->view.type, &output->rule));
    return expect ? load_expectation(loader, expect, output) : NULL;
}

rp_error *rp_load_outputs(rp_loader *loader, const rp_node *outputs)
{
    if (outputs->kind != RP_NODE_TEXT && !outputs->entries.count)
        return rp_fail_at(outputs, "there are no outputs, so nothing would be checked");
    RP_TRY(rp_node_expect(outputs, RP_NODE_MAP, "'outputs', as in {y: {}},"));
    RP_EACH (entry, outputs->entries)
        RP_TRY(load_output(loader, entry, RP_PUSH(loader->arena, loader->program->outputs)));
    return NULL;
}
