#include "align/flow.h"

#include <string.h>

/* Bytes [start, end) of a buffer, and the action that last wrote them. */
typedef struct {
    uint64_t start, end, writer, since; /* see rp_tensor_origin */
    bool is_result;
} written;
typedef RP_LIST(written) buffer_map; /* ascending */

typedef struct {
    rp_arena *arena, *scratch;
    rp_actions *actions;
    buffer_map *maps;
    uint64_t *givers;      /* of each action's outputs, as in rp_tensor_origin */
    uint64_t *last_reader; /* of each action, so that it is a source only once */
    uint64_t now;
} flow;

static size_t first_ending_after(const buffer_map *map, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (map->items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_range(flow *self, rp_range range, uint64_t since, bool is_result)
{
    buffer_map *map = &self->maps[range.buffer];
    uint64_t start = range.offset, end = start + range.size;
    if (!range.size) return;
    size_t first = first_ending_after(map, start), after = first, count = 0;
    while (after < map->count && map->items[after].start < end)
        after++;
    written parts[3];
    if (first < after && map->items[first].start < start)
        parts[count] = map->items[first], parts[count++].end = start;
    parts[count++] = (written){start, end, self->now, since, is_result};
    if (first < after && map->items[after - 1].end > end)
        parts[count] = map->items[after - 1], parts[count++].start = end;
    size_t rest = map->count - after;
    for (size_t i = 0; i < count; i++)
        (void)RP_PUSH(self->scratch, *map);
    memmove(map->items + first + count, map->items + after, rest * sizeof(written));
    memcpy(map->items + first, parts, count * sizeof(written));
    map->count = first + count + rest;
}

static void add_source(flow *self, uint64_t writer)
{
    if (writer == self->now || self->last_reader[writer] == self->now) return;
    self->last_reader[writer] = self->now;
    *RP_PUSH(self->arena, self->actions->list.items[self->now].sources) = writer;
}

static rp_tensor_origin read_ranges(flow *self, const rp_range *ranges, size_t count)
{
    rp_tensor_origin origin = {RP_NONE, RP_NONE, .is_a_result = true};
    uint64_t since = self->now + 1;
    bool is_given = true;
    for (const rp_range *range = ranges; range < ranges + count; range++) {
        const buffer_map *map = &self->maps[range->buffer];
        uint64_t reached = range->offset;
        for (size_t at = first_ending_after(map, range->offset);
             at < map->count && map->items[at].start < range->offset + range->size; at++) {
            const written *it = &map->items[at];
            add_source(self, it->writer);
            since = it->start > reached ? 0 : RP_MIN(since, it->since);
            reached = it->end;
            is_given &= self->givers[it->writer] != RP_NONE;
            if (origin.writer == RP_NONE || it->writer > origin.writer)
                origin =
                    (rp_tensor_origin){it->writer, self->givers[it->writer], .is_a_result = true};
            if (it->writer == origin.writer) origin.is_a_result &= it->is_result;
        }
        if (reached < range->offset + range->size) since = 0;
    }
    origin.since = since;
    if (!is_given) origin.giver = RP_NONE;
    return origin;
}

/* What lies between the elements of a strided tensor stays, and so is passed on. */
static void write_tensors(flow *self, rp_call_tensors tensors, bool are_results)
{
    RP_EACH (tensor, tensors) {
        uint64_t since = self->now + 1;
        if (!rp_call_tensor_is_dense(tensor))
            since = read_ranges(self, tensor->ranges.items, tensor->ranges.count).since;
        RP_EACH (range, tensor->ranges)
            write_range(self, *range, since, are_results);
    }
}

/* A gradient may read what an inner call left. */
static void write_inner(flow *self, uint64_t call)
{
    RP_EACH (child, self->actions->children[call]) {
        write_inner(self, *child);
        write_tensors(self, self->actions->program->calls.items[*child].outputs, false);
    }
}

/* A launch is taken to read and write the first byte at each address that it is given. */
static void follow_opaque(flow *self, const rp_step *step)
{
    RP_SCRATCH(scratch);
    RP_LIST(rp_range) ranges = {0};
    if (step->launch) {
        RP_EACH (argument, step->launch->arguments)
            RP_EACH (pointer, argument->relocations)
                *RP_PUSH(scratch, ranges) = (rp_range){pointer->buffer, pointer->offset, .size = 1};
    } else {
        rp_uses uses = rp_step_access(scratch, self->actions->program, step);
        RP_EACH (use, uses)
            *RP_PUSH(scratch, ranges) = use->view.range;
    }
    RP_EACH (range, ranges)
        write_range(self, *range, read_ranges(self, range, 1).since, false);
}

static void follow(flow *self, rp_action *it)
{
    it->sources = (rp_indices){0};
    it->origins = RP_NEW(self->arena, rp_tensor_origin, it->inputs.count);
    for (size_t i = 0; i < it->inputs.count; i++)
        it->origins[i] =
            read_ranges(self, it->inputs.items[i].ranges.items, it->inputs.items[i].ranges.count);
    if (it->kind == RP_ACTION_GIVE) self->givers[self->now] = self->now;
    if (it->kind == RP_ACTION_MOVE && it->inputs.count)
        self->givers[self->now] = it->origins->giver;
    if (it->kind == RP_ACTION_OPAQUE)
        follow_opaque(self, &self->actions->program->steps.items[it->first]);
    if (it->is_call) write_inner(self, it->call);
    write_tensors(self, it->outputs, true);
}

void rp_mark_sources(const rp_actions *actions, bool *marks)
{
    for (size_t i = actions->list.count; i--;)
        RP_EACH (source, actions->list.items[i].sources)
            marks[*source] |= marks[i];
}

void rp_trace_flow(rp_arena *arena, rp_actions *actions)
{
    RP_SCRATCH(scratch);
    size_t count = actions->list.count;
    flow self = {arena,
                 scratch,
                 actions,
                 RP_NEW(scratch, buffer_map, actions->program->buffers.count),
                 rp_all_none(scratch, count),
                 .last_reader = rp_all_none(scratch, count)};
    bool *reaches = RP_NEW(scratch, bool, count);
    for (; self.now < count; self.now++) {
        follow(&self, &actions->list.items[self.now]);
        reaches[self.now] =
            actions->has_other_outputs || actions->list.items[self.now].kind == RP_ACTION_READ;
    }
    rp_mark_sources(actions, reaches);
    for (size_t i = 0; i < count; i++)
        actions->list.items[i].reaches_output = reaches[i];
}
