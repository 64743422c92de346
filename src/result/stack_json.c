#include "result/stack_json.h"

#include "target/stack.h"

json_t *rp_stack_json(const rp_stack *stack)
{
    RP_SCRATCH(scratch);
    json_t *list = json_array();
    rp_pairs facts = rp_stack_facts(scratch, stack);
    RP_EACH (fact, facts)
        json_array_append_new(list, json_pack("{so so}", "what", rp_json_text(fact->name), "value",
                                              rp_json_text(fact->value)));
    return list;
}

json_t *rp_stack_changes_json(const rp_stack *before, const rp_stack *after)
{
    RP_SCRATCH(scratch);
    json_t *list = json_array();
    rp_stack_changes changes = rp_stack_compare(scratch, before, after);
    RP_EACH (change, changes)
        json_array_append_new(list, json_pack("{so so so}", "what", rp_json_text(change->what),
                                              "before", rp_json_text(change->before), "after",
                                              rp_json_text(change->after)));
    return list;
}
