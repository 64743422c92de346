#include "diff/divergence.h"

#include "base/text.h"
#include "diff/fingerprint_trace.h"
#include "program/names.h"

#include <string.h>

static const rp_divergence NOWHERE = {RP_NONE, RP_NONE};

static bool is_somewhere(rp_divergence place)
{
    return place.a != RP_NONE || place.b != RP_NONE;
}

static bool is_address(const rp_program *program, uint64_t word)
{
    RP_EACH (buffer, program->buffers)
        if (buffer->address && word - buffer->address <= rp_buffer_size(buffer)) return true;
    return false;
}

static bool differ_in_addresses_only(const rp_sides *sides, const uint8_t *a, const uint8_t *b,
                                     size_t size)
{
    size_t at = 0;
    for (uint64_t left, right; at + sizeof left <= size; at += sizeof left) {
        memcpy(&left, a + at, sizeof left);
        memcpy(&right, b + at, sizeof right);
        if (left != right &&
            !(is_address(sides->a.program, left) && is_address(sides->b.program, right)))
            return false;
    }
    return memcmp(a + at, b + at, size - at) == 0;
}

rp_error *rp_sides_compare_data(const rp_sides *sides, const rp_data *a, const rp_data *b,
                                bool *out_differ)
{
    *out_differ = a->blob.size != b->blob.size;
    for (size_t chunk = 0; !*out_differ && chunk < a->blob.chunks.count; chunk++) {
        if (rp_digest_equal(&a->blob.chunks.items[chunk], &b->blob.chunks.items[chunk])) continue;
        RP_SCRATCH(scratch);
        size_t size = rp_chunk_size(a->blob.size, chunk);
        uint8_t *left = RP_NEW(scratch, uint8_t, size), *right = RP_NEW(scratch, uint8_t, size);
        RP_TRY(rp_data_read_chunk(sides->store, a, chunk, left));
        RP_TRY(rp_data_read_chunk(sides->store, b, chunk, right));
        *out_differ = !differ_in_addresses_only(sides, left, right, size);
    }
    return NULL;
}

static bool entries_differ(rp_trace_entries a, rp_trace_entries b)
{
    bool a_varies = false;
    RP_EACH (entry, a) {
        const rp_trace_entry *like = rp_trace_find_like(b, entry);
        if (!entry->varies && (!like || like->varies)) return true;
        a_varies |= entry->varies;
    }
    RP_EACH (entry, b)
        if (!a_varies && !rp_trace_find_like(a, entry)) return true;
    return false;
}

typedef struct {
    const rp_program *program;
    rp_fingerprint_trace trace;
    uint64_t first, end; /* the steps that have no partner */
} stretch;

/* Its first kernel that wrote steady bits, none of which the other stretch wrote. */
static uint64_t first_unmatched(const stretch *own, const stretch *other)
{
    rp_trace_entries others = rp_trace_span(&other->trace, other->first, other->end);
    for (uint64_t step = own->first; step < own->end; step++) {
        if (!rp_step_name(&own->program->steps.items[step])) continue;
        bool steady = false, matched = false;
        rp_trace_entries entries = rp_trace_at(&own->trace, step);
        RP_EACH (entry, entries) {
            steady |= !entry->varies;
            matched |= rp_trace_find_like(others, entry) != NULL;
        }
        if (steady && !matched) return step;
    }
    return RP_NONE;
}

static void pass_unpaired(stretch *self, const uint64_t *partners)
{
    for (self->end = self->first;
         self->end < self->program->steps.count && partners[self->end] == RP_NONE;)
        self->end++;
}

static rp_error *compare_pair(const rp_sides *sides, const stretch *a, const stretch *b,
                              bool *out_differ)
{
    const rp_step *left = &a->program->steps.items[a->end];
    const rp_step *right = &b->program->steps.items[b->end];
    *out_differ = false;
    if (left->data) return rp_sides_compare_data(sides, left->data, right->data, out_differ);
    /* In a pooled buffer, what a copy or a fill replaces may be left from another tensor. */
    if (rp_step_name(left) || !rp_has_pooled_buffers(a->program))
        *out_differ =
            entries_differ(rp_trace_at(&a->trace, a->end), rp_trace_at(&b->trace, b->end));
    return NULL;
}

rp_error *rp_find_divergence(const rp_sides *sides, bool outputs_differ, rp_divergence *out_place)
{
    RP_SCRATCH(scratch);
    *out_place = NOWHERE;
    if (!sides->a.golden->changes.count || !sides->b.golden->changes.count) return NULL;
    stretch a = {sides->a.program, rp_trace_new(scratch, sides->a.program, sides->a.golden), 0, 0};
    stretch b = {sides->b.program, rp_trace_new(scratch, sides->b.program, sides->b.golden), 0, 0};
    rp_divergence suspect = NOWHERE;
    for (bool differ = false; !differ; a.first = a.end + 1, b.first = b.end + 1) {
        pass_unpaired(&a, sides->alignment.in_b);
        pass_unpaired(&b, sides->alignment.in_a);
        rp_divergence here = {first_unmatched(&a, &b), first_unmatched(&b, &a)};
        if (!is_somewhere(suspect)) suspect = here;
        if (here.a != RP_NONE && here.b != RP_NONE) break;
        if (a.end == a.program->steps.count) {
            if (!outputs_differ) return NULL;
            break;
        }
        RP_TRY(compare_pair(sides, &a, &b, &differ));
        if (differ && !is_somewhere(suspect)) suspect = (rp_divergence){a.end, b.end};
        if (!differ && rp_step_name(&a.program->steps.items[a.end])) suspect = NOWHERE;
    }
    *out_place = suspect;
    return NULL;
}

static const rp_blob *binary_of(const rp_side *side, uint64_t module)
{
    RP_EACH (binary, side->golden->binaries)
        if (binary->module == module) return &binary->blob;
    return NULL;
}

static bool same_contents(const rp_module *a, const rp_module *b)
{
    bool same = a->files.count == b->files.count;
    for (size_t i = 0; same && i < a->files.count; i++)
        same = rp_blob_equal(&a->files.items[i].blob, &b->files.items[i].blob);
    return same;
}

static rp_kernel_change_kind launch_change(const rp_sides *sides, const rp_launch *a,
                                           const rp_launch *b)
{
    RP_SCRATCH(scratch);
    const rp_module *left = &sides->a.program->modules.items[a->module];
    const rp_module *right = &sides->b.program->modules.items[b->module];
    if (!same_contents(left, right))
        return left->kind == RP_MODULE_SOURCE ? RP_KERNEL_SOURCE : RP_KERNEL_BINARY;
    if (!rp_same_text(rp_join(scratch, left->options, " "), rp_join(scratch, right->options, " ")))
        return RP_KERNEL_OPTIONS;
    if (memcmp(a->grid, b->grid, sizeof a->grid) != 0 ||
        memcmp(a->block, b->block, sizeof a->block) != 0 || a->shared != b->shared)
        return RP_KERNEL_LAUNCH;
    const rp_blob *before = binary_of(&sides->a, a->module);
    const rp_blob *after = binary_of(&sides->b, b->module);
    return before && after && !rp_blob_equal(before, after) ? RP_KERNEL_BINARY : RP_KERNEL_SAME;
}

static rp_names *names_in(rp_arena *arena, const rp_program *program)
{
    rp_names *names = rp_names_new(arena);
    RP_EACH (step, program->steps)
        if (rp_step_name(step)) rp_names_set(names, rp_step_name(step), step);
    return names;
}

rp_kernel_changes rp_find_kernel_changes(rp_arena *arena, const rp_sides *sides)
{
    RP_SCRATCH(scratch);
    const rp_program *a = sides->a.program, *b = sides->b.program;
    rp_names *of_a = names_in(scratch, a), *of_b = names_in(scratch, b);
    rp_names *listed = rp_names_new(scratch);
    rp_kernel_changes changes = {0};
    for (size_t i = 0; i < a->steps.count; i++) {
        const rp_step *step = &a->steps.items[i];
        const char *name = rp_step_name(step);
        uint64_t partner = sides->alignment.in_b[i];
        rp_kernel_change_kind kind = RP_KERNEL_SAME;
        if (name && !rp_names_find(of_b, name))
            kind = RP_KERNEL_REMOVED;
        else if (step->launch && partner != RP_NONE)
            kind = launch_change(sides, step->launch, b->steps.items[partner].launch);
        if (kind != RP_KERNEL_SAME && !rp_names_set(listed, name, step))
            *RP_PUSH(arena, changes) = (rp_kernel_change){name, kind};
    }
    RP_EACH (step, b->steps) {
        const char *name = rp_step_name(step);
        if (name && !rp_names_find(of_a, name) && !rp_names_set(listed, name, step))
            *RP_PUSH(arena, changes) = (rp_kernel_change){name, RP_KERNEL_ADDED};
    }
    return changes;
}
