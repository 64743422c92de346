/* Walks the kernel again and again, until its block, its sizes and its buffers agree. */
#include "workflow/init/sketch.h"

#include <math.h>

enum { MOST_ROUNDS = 10, MOST_THREADS = 1024, USUAL_THREADS = 256, WARP = 32, ALIGNED = 8 };
enum { MOST_HALVINGS = 4, LEAST_ROOM = 1 << 16, MOST_ROOM = 1 << 24 };
/* Such a program runs on `ref` in about a second. */
static const double MOST_ELEMENTS = 1 << 17, MOST_TURNS = 1 << 22, MOST_SHARED = 48 << 10;

bool rp_sketch_mentions(const rp_sketch *sketch, const char *names)
{
    RP_SCRATCH(scratch);
    rp_strings all = rp_split(scratch, names, " ");
    RP_EACH (name, all)
        if (rp_names_find(sketch->reached.names, *name)) return true;
    return false;
}

/* Keeps only what earlier walks have settled. */
static void begin_walk(rp_arena *arena, rp_sketch *sketch)
{
    const rp_instance *instance = sketch->instance;
    *sketch = (rp_sketch){instance,
                          rp_walk_new(arena, instance->translation, instance->globals),
                          sketch->reached,
                          sketch->dimension,
                          sketch->settled,
                          rp_names_new(arena),
                          .block = {sketch->block[0], sketch->block[1], sketch->block[2]},
                          .block_source = sketch->block_source};
    rp_sketch_parameters(sketch);
}

static void follow_kernel(rp_sketch *sketch)
{
    const rp_head *head = &sketch->instance->head;
    rp_set_launch(sketch->walk, sketch->block, sketch->grid);
    rp_follow(sketch->walk, (rp_span){head->body, head->declaration->end});
}

/* The same polynomial in the sizes of a later walk, whose quotients are its own. */
static rp_polynomial carry_over(rp_sketch *sketch, rp_polynomial earlier)
{
    rp_algebra *algebra = &sketch->walk->algebra;
    rp_polynomial sum = {.known = earlier.known};
    RP_EACH (term, earlier.terms) {
        rp_polynomial part = rp_constant(algebra, term->coefficient);
        for (size_t i = 0; i < term->count; i++) {
            const rp_factor *old = term->factors[i];
            rp_factor *factor = rp_names_find(algebra->quotients, old->text);
            RP_EACH (size, sketch->sizes)
                if (rp_same_text((*size)->name, old->text)) factor = (*size)->size.factor;
            if (!factor) factor = rp_new_factor(algebra, *old);
            rp_names_set(algebra->quotients, factor->text, factor);
            part = rp_product(algebra, part, rp_of_factor(algebra, factor));
        }
        sum = rp_sum(algebra, sum, 1, part);
    }
    return sum;
}

static void choose_grid(rp_sketch *sketch, const rp_axis *axes)
{
    static const char *const names[] = {"blocks", "blocks_y", "blocks_z"};
    rp_algebra *algebra = &sketch->walk->algebra;
    int64_t blocks = axes[1].uses_block || axes[2].uses_block ? 2 : 4;
    bool has_threads = true;
    for (size_t i = 0; i < 3; i++) {
        rp_polynomial work = carry_over(sketch, axes[i].work),
                      step = carry_over(sketch, axes[i].per_block);
        sketch->grid[i] = rp_ceiling(algebra, work, step);
        sketch->threads[i] = work;
        if (rp_most_value(sketch->grid[i]) >= 1) {
            int64_t constant;
            has_threads &= rp_is_constant(step, &constant) && constant == sketch->block[i];
        } else if (axes[i].uses_block) {
            sketch->grid[i] = rp_sketch_add_size(sketch, names[i], blocks, "how many run");
            has_threads = false;
        } else {
            sketch->grid[i] = rp_constant(algebra, 1);
            sketch->threads[i] = rp_constant(algebra, sketch->block[i]);
            has_threads &= i > 0;
        }
    }
    if (!has_threads) sketch->threads[0] = (rp_polynomial){0};
}

/* The first walk finds the grid, and the second what is reached with it. */
static void walk_twice(rp_arena *arena, rp_sketch *sketch)
{
    begin_walk(arena, sketch);
    follow_kernel(sketch);
    const rp_axis *axes = sketch->walk->axes;
    begin_walk(arena, sketch);
    choose_grid(sketch, axes);
    follow_kernel(sketch);
    RP_EACH (buffer, sketch->buffers)
        buffer->memory->is_lost |= !sketch->walk->steps_left;
}

static int64_t threads_of(const int64_t *block)
{
    return block[0] * block[1] * block[2];
}

static void guess_block(rp_sketch *sketch, const rp_axis *axes)
{
    const rp_instance *instance = sketch->instance;
    int64_t *block = sketch->block;
    bool is_flat = !axes[1].uses_thread && !axes[2].uses_thread;
    bool has_warps =
        rp_sketch_mentions(sketch, "warpSize __shfl_sync __shfl_xor_sync __shfl_down_sync "
                                   "__shfl_xor __shfl_down __syncwarp");
    int64_t written_for = instance->threads ? instance->threads : instance->most_threads;
    block[0] = is_flat ? USUAL_THREADS : has_warps ? WARP : 16;
    block[2] = axes[2].uses_thread ? 2 : 1;
    block[1] = axes[1].uses_thread ? USUAL_THREADS / block[0] / block[2] : 1;
    if (!rp_sketch_mentions(sketch, "threadIdx thread_rank thread_index") && !axes[0].tile)
        block[0] = 1;
    for (size_t i = 0; i < 3; i++) {
        int64_t tile = axes[i].step && (!is_flat || axes[i].step < USUAL_THREADS) ? axes[i].step
                                                                                  : axes[i].tile;
        if (tile < 1 || tile > MOST_THREADS || (i && !axes[i].uses_thread)) continue;
        block[i] = tile;
        sketch->block_source = "from the kernel's constants";
    }
    if (is_flat && written_for) {
        block[0] = written_for;
        sketch->block_source =
            instance->threads ? "from a template argument" : "from its launch bounds";
    }
}

static bool overruns(const rp_sketch *sketch, size_t axis)
{
    return sketch->walk->axes[axis].overruns;
}

/* A smaller block, if there is one that keeps within the kernel's own arrays. */
static void fit_block_to_arrays(rp_sketch *sketch)
{
    RP_SCRATCH(scratch);
    rp_sketch trial = *sketch;
    walk_twice(scratch, &trial);
    for (size_t axis = 3; axis-- > 0;) {
        rp_sketch smaller = trial;
        for (int i = 0; i < MOST_HALVINGS && overruns(&smaller, axis) && smaller.block[axis] > 1;
             i++) {
            smaller.block[axis] /= 2;
            walk_twice(scratch, &smaller);
        }
        if (!overruns(&trial, axis) || overruns(&smaller, axis)) continue;
        sketch->block[axis] = smaller.block[axis];
        sketch->block_source = "from the kernel's arrays";
        return;
    }
}

static void choose_block(rp_sketch *sketch)
{
    const rp_instance *instance = sketch->instance;
    int64_t *block = sketch->block;
    if (instance->block[0]) {
        memcpy(block, instance->block, sizeof instance->block);
        sketch->block_source = "as the source launches it";
    } else {
        RP_SCRATCH(scratch);
        rp_sketch trial = *sketch;
        walk_twice(scratch, &trial);
        guess_block(sketch, trial.walk->axes);
    }
    int64_t most = instance->most_threads ? instance->most_threads : MOST_THREADS;
    while (threads_of(block) > most) {
        int64_t *axis = block[2] > 1 ? &block[2] : block[1] > 1 ? &block[1] : block;
        *axis = axis == block ? most : *axis / 2;
    }
    if (!instance->block[0] && !instance->threads) fit_block_to_arrays(sketch);
}

static bool settle(rp_arena *arena, rp_sketch *sketch, const char *name, int64_t value)
{
    const int64_t *old = rp_names_find(sketch->settled, name);
    if (old && *old == value) return false;
    rp_names_set(sketch->settled, rp_format(arena, "%s", name),
                 rp_copy(arena, &value, sizeof value));
    return true;
}

/* False once nothing needs to change. */
static bool adjust(rp_arena *arena, rp_sketch *sketch, bool is_last)
{
    bool changed = false;
    RP_EACH (each, sketch->sizes) {
        int64_t needed = (*each)->size.needed;
        /* So that rows are aligned for vectors. */
        if (needed > ALIGNED) needed = (needed + ALIGNED - 1) / ALIGNED * ALIGNED;
        /* One that grows without end is no stride after all. */
        if (needed && (is_last || needed >= MOST_ROOM)) needed = sketch->dimension;
        if (needed) changed |= settle(arena, sketch, (*each)->name, needed);
    }
    RP_EACH (buffer, sketch->buffers) {
        const rp_memory *memory = buffer->memory;
        double count = rp_most_value(rp_sketch_element_count(sketch, memory));
        if (memory->most_values && rp_most_value(memory->values) > (double)memory->most_values)
            changed |= settle(arena, sketch, memory->name, memory->most_values);
        else if (memory->scatters && !memory->most_values && count <= RP_MOST_LISTED_VALUES &&
                 count > rp_most_value(memory->values))
            changed |= settle(arena, sketch, memory->name, (int64_t)count);
    }
    return changed;
}

static double count_blocks(const rp_sketch *sketch)
{
    return rp_most_value(sketch->grid[0]) * rp_most_value(sketch->grid[1]) *
           rp_most_value(sketch->grid[2]);
}

static double most_elements(const rp_sketch *sketch)
{
    double most = 0;
    RP_EACH (buffer, sketch->buffers)
        most = fmax(most, rp_most_value(rp_sketch_element_count(sketch, buffer->memory)));
    return most;
}

/* What an index that could not be followed may reach; 0 if there is none. */
static double room_needed(const rp_sketch *sketch)
{
    enum { MOST_DIMENSIONS = 4, MARGIN = 4 };
    bool is_needed = false;
    double product = 1;
    size_t dimensions = 0;
    RP_EACH (buffer, sketch->buffers)
        is_needed |=
            !buffer->variable && (buffer->memory->is_lost || !buffer->memory->extent.known);
    RP_EACH (size, sketch->sizes)
        if ((*size)->is_dimension && dimensions++ < MOST_DIMENSIONS)
            product *= (double)sketch->dimension;
    return is_needed ? MARGIN * fmax(product, most_elements(sketch)) : 0;
}

/* Over 1 if it is too large. */
static double cost_of(const rp_sketch *sketch)
{
    enum { FEW_LISTED = 256 };
    double turns =
        count_blocks(sketch) * (double)threads_of(sketch->block) * sketch->walk->most_turns;
    double cost = fmax(fmax(most_elements(sketch), room_needed(sketch) / 8) / MOST_ELEMENTS,
                       turns / MOST_TURNS);
    RP_EACH (buffer, sketch->buffers)
        if (buffer->memory->scatters)
            cost = fmax(cost, rp_most_value(rp_sketch_element_count(sketch, buffer->memory)) /
                                  FEW_LISTED);
    cost = fmax(cost, sketch->walk->largest_product / MOST_TURNS);
    return fmax(cost, rp_most_value(sketch->walk->dynamic_shared.extent) / MOST_SHARED);
}

/* Sets the sketch's dimension and what that settles, and gives the cost. */
static double try_dimension(rp_arena *arena, rp_sketch *sketch, int64_t dimension)
{
    sketch->dimension = dimension;
    sketch->settled = rp_names_new(arena);
    for (int round = 1;; round++) {
        RP_SCRATCH(scratch);
        rp_sketch trial = *sketch;
        walk_twice(scratch, &trial);
        if (round == MOST_ROUNDS) return cost_of(&trial);
        if (!adjust(arena, &trial, round == MOST_ROUNDS - 1)) return cost_of(&trial);
    }
}

rp_sketch rp_sketch_of(rp_arena *arena, const rp_instance *instance)
{
    static const int64_t dimensions[] = {1024, 256, 128, 64, 32, 16, 8, 4};
    rp_sketch sketch = {
        instance,
        .reached = rp_reach(instance->translation, instance->head.declaration->names.items[0]),
        .dimension = dimensions[0], .settled = rp_names_new(arena), .block = {USUAL_THREADS, 1, 1}};
    choose_block(&sketch);
    double cost = try_dimension(arena, &sketch, dimensions[0]);
    for (size_t i = 1; cost > 1 && i < RP_COUNT(dimensions); i++) {
        rp_sketch smaller = sketch;
        double less = try_dimension(arena, &smaller, dimensions[i]);
        /* Then it is the kernel's constants that make it large. */
        if (less > 0.75 * cost) break;
        sketch = smaller;
        cost = less;
    }
    walk_twice(arena, &sketch);
    /* Threads with no work may leave their part of shared memory unwritten. */
    double work = rp_most_value(sketch.threads[0]);
    if (!sketch.block_source && work >= WARP && work < (double)sketch.block[0]) {
        sketch.block[0] = (int64_t)work / WARP * WARP;
        try_dimension(arena, &sketch, sketch.dimension);
        walk_twice(arena, &sketch);
    }
    RP_EACH (variable, sketch.walk->variables)
        rp_sketch_add_buffer(&sketch, *variable, true, true);
    double room = room_needed(&sketch);
    if (room)
        sketch.room =
            rp_sketch_add_size(&sketch, "room", (int64_t)fmin(fmax(room, LEAST_ROOM), MOST_ROOM),
                               "for the buffers whose indices reprise could not follow");
    return sketch;
}
