/* The list of steps, with its loops unrolled. */
#include "program/file/loader.h"

#include "base/text.h"
#include "program/check.h"

#include <inttypes.h>

enum { MAX_WEIGHT = 64 << 20 };

static rp_error *load_copy(rp_loader *loader, const rp_node *node, rp_step *out_step)
{
    const rp_node *to;
    rp_range *ranges = RP_NEW(loader->arena, rp_range, 2);
    RP_TRY(rp_node_require(node, "to", &to));
    RP_TRY(rp_loader_buffer(loader, rp_node_find(node, "copy"), &ranges[0]));
    RP_TRY(rp_loader_buffer(loader, to, &ranges[1]));
    *out_step = (rp_step){.kind = RP_STEP_COPY, .from = &ranges[0], .to = &ranges[1]};
    const rp_buffer *buffers = loader->program->buffers.items;
    const rp_buffer *a = &buffers[ranges[0].buffer], *b = &buffers[ranges[1].buffer];
    if (a->type == b->type && ranges[0].size == ranges[1].size) return NULL;
    return rp_fail_at(node, "a copy needs one type and size, but %s is %s and %s is %s", a->name,
                      rp_tensor_text(loader->scratch, a->type, a->shape), b->name,
                      rp_tensor_text(loader->scratch, b->type, b->shape));
}

static rp_error *load_fill(rp_loader *loader, const rp_node *node, rp_step *out_step)
{
    const rp_node *value;
    rp_range *to = RP_NEW(loader->arena, rp_range, 1);
    RP_TRY(rp_loader_buffer(loader, rp_node_find(node, "fill"), to));
    RP_TRY(rp_node_require(node, "value", &value));
    rp_type type = loader->program->buffers.items[to->buffer].type;
    uint8_t *pattern = RP_NEW(loader->arena, uint8_t, rp_type_size(type));
    *out_step = (rp_step){.kind = RP_STEP_FILL, .to = to, .pattern = {pattern, rp_type_size(type)}};
    return rp_read_element(loader->scope, value, type, pattern);
}

typedef struct {
    const char *key;  /* that marks this kind */
    const char *keys; /* all that it may have */
    rp_error *(*load)(rp_loader *loader, const rp_node *node, rp_step *out_step); /* NULL: a loop */
} step_form;

static const step_form FORMS[] = {
    {"kernel", "kernel source binary options block grid threads shared args symbols",
     rp_load_launch},
    {"copy", "copy to", load_copy},
    {"fill", "fill value", load_fill},
    {"op", "op in out with", rp_load_operator},
    {"for", "for steps", NULL},
};

/* For a step of no known kind: a misspelt key if it has one. */
static rp_error *explain_step(const rp_node *node)
{
    RP_SCRATCH(scratch);
    rp_strings keys = {0}, kinds = {0};
    for (size_t i = 0; i < RP_COUNT(FORMS); i++) {
        *RP_PUSH(scratch, keys) = FORMS[i].keys;
        *RP_PUSH(scratch, kinds) = FORMS[i].key;
    }
    RP_TRY(rp_node_expect_keys(node, rp_join(scratch, keys, " "), "a step"));
    return rp_fail_at(node, "a step needs one of these keys: %s", rp_join(scratch, kinds, ", "));
}

static const step_form *form_of(const rp_node *node)
{
    for (size_t i = 0; i < RP_COUNT(FORMS); i++)
        if (rp_node_find(node, FORMS[i].key)) return &FORMS[i];
    return NULL;
}

typedef struct {
    rp_loader *loader;
    bool building; /* else only counting, so that too long a program costs no memory */
    uint64_t steps, weight;
} walker;

static rp_error *count(walker *self, const rp_node *node, uint64_t steps, uint64_t weight)
{
    self->steps += steps;
    self->weight += weight;
    if (self->steps > RP_MAX_WRITTEN_STEPS)
        return rp_fail_at(node, "the program has more than %d steps", RP_MAX_WRITTEN_STEPS);
    if (self->weight > MAX_WEIGHT)
        return rp_fail_at(node, "the loops expand to more than %d values", MAX_WEIGHT);
    return NULL;
}

static rp_error *walk_steps(walker *self, const rp_node *steps);

static rp_error *name_iteration(rp_error *error, const rp_size *variable)
{
    rp_error *named = rp_fail(error->code, "%s (with %s = %" PRIu64 ")", error->text,
                              variable->name, variable->value);
    rp_error_free(error);
    return named;
}

static rp_error *walk_loop(walker *self, const rp_node *node)
{
    rp_loader *loader = self->loader;
    const rp_node *header = rp_node_find(node, "for"), *body;
    RP_TRY(rp_node_require(node, "steps", &body));
    if (header->kind != RP_NODE_MAP || header->entries.count != 1)
        return rp_fail_at(header, "'for' takes one name and a count, as in {k: n}");
    const rp_entry *variable = header->entries.items;
    RP_TRY(rp_variable_name_check(variable->key));
    if (rp_sizes_find(loader->scope, variable->key->text))
        return rp_fail_at(variable->key, "'%s' is a size or a loop's variable already",
                          variable->key->text);
    uint64_t repeats = 0;
    RP_TRY(rp_read_count(loader->scope, variable->value, &repeats));
    if (repeats > RP_MAX_WRITTEN_STEPS)
        return rp_fail_at(variable->value, "a loop repeats at most %d times, not %" PRIu64,
                          RP_MAX_WRITTEN_STEPS, repeats);
    /* An iteration with no steps still takes time. */
    RP_TRY(count(self, node, 0, 8 * (header->weight + repeats)));

    size_t slot = loader->scope.count;
    RP_PUSH(loader->scratch, loader->scope)->name = variable->key->text;
    for (uint64_t k = 0; k < repeats; k++) {
        loader->scope.items[slot].value = k;
        rp_error *error = walk_steps(self, body);
        if (error) return k ? name_iteration(error, &loader->scope.items[slot]) : error;
    }
    loader->scope.count = slot;
    return NULL;
}

static rp_error *walk_steps(walker *self, const rp_node *steps)
{
    rp_loader *loader = self->loader;
    RP_TRY(rp_node_expect(steps, RP_NODE_LIST, "'steps'"));
    RP_EACH (item, steps->entries) {
        const rp_node *node = item->value;
        const step_form *form = form_of(node);
        if (!form) return explain_step(node);
        if (self->building || !form->load) RP_TRY(rp_node_expect_keys(node, form->keys, "a step"));
        RP_TRY(form->load ? count(self, node, 1, node->weight) : walk_loop(self, node));
        if (!form->load || !self->building) continue;
        rp_step step = {0};
        RP_TRY(form->load(loader, node, &step));
        RP_TRY(rp_at(node, rp_step_check(loader->program, &step)));
        *RP_PUSH(loader->arena, loader->program->steps) = step;
    }
    return NULL;
}

rp_error *rp_load_steps(rp_loader *loader, const rp_node *steps)
{
    walker counter = {.loader = loader}, builder = {.loader = loader, .building = true};
    RP_TRY(walk_steps(&counter, steps));
    loader->program->steps.items = RP_NEW(loader->arena, rp_step, counter.steps);
    loader->program->steps.capacity = counter.steps;
    return walk_steps(&builder, steps);
}
