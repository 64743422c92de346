#include "audit/endpoints.h"

#include "program/calls.h"
#include "program/describe.h"

#include <stdlib.h>

static int compare_times(const void *a, const void *b)
{
    const rp_endpoint *left = a, *right = b;
    int order = RP_COMPARE(left->after, right->after);
    return order ? order : RP_COMPARE(left->output, right->output);
}

static rp_call_tensor as_vector(rp_arena *arena, const rp_output *output)
{
    rp_type type = rp_type_component(rp_output_typed_view(output).type);
    return *rp_flat_tensor(arena, output->name, type, &output->view.range);
}

rp_endpoints rp_find_endpoints(rp_arena *arena, const rp_program *program)
{
    RP_SCRATCH(scratch);
    rp_endpoints list = {0};
    uint64_t last_output = 0;
    for (size_t i = 0; program->steps.count && i < program->outputs.count; i++) {
        const rp_output *output = &program->outputs.items[i];
        uint64_t after = RP_MIN(output->after, program->steps.count - 1);
        last_output = RP_MAX(last_output, after);
        if (output->view.range.size && rp_type_is_float(rp_output_typed_view(output).type))
            *RP_PUSH(arena, list) = (rp_endpoint){as_vector(arena, output), after, i, RP_NONE};
    }
    const rp_call_span *spans = rp_call_spans(scratch, program);
    for (size_t i = 0; i < program->calls.count; i++) {
        const rp_call *call = &program->calls.items[i];
        const rp_call_tensor *scores = rp_call_find_tensor(call->inputs, "self");
        if (scores && spans[i].last < last_output &&
            rp_is_listed(call->name, "aten::argmax aten::argmin aten::topk aten::multinomial"))
            *RP_PUSH(arena, list) = (rp_endpoint){*scores, spans[i].last, RP_NONE, i};
    }
    if (list.count) qsort(list.items, list.count, sizeof *list.items, compare_times);
    return list;
}

const char *rp_endpoint_text(rp_arena *arena, const rp_program *program, const rp_endpoint *it)
{
    if (it->output != RP_NONE) return program->outputs.items[it->output].name;
    return rp_format(arena, "the scores of %s",
                     rp_call_text(arena, &program->calls.items[it->call]));
}
