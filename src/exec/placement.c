#include "exec/placement.h"

#include "base/rounding.h"

#include <stdlib.h>
#include <string.h>

/* Drivers map whole pages, and give the addresses asked for only in whole blocks. */
#define PAGE ((uint64_t)2 << 20)
#define BLOCK ((uint64_t)32 << 20)
#define LAST_ADDRESS ((uint64_t)1 << 57)
/* Pointers to variables are looked for only where the recorder looked for them. */
#define LARGEST_SEARCHED ((uint64_t)1 << 20)

/* [start, end) as recorded, and where it starts now. */
typedef struct {
    uint64_t start, end, now;
} span;
typedef RP_LIST(span) spans;

struct rp_placement {
    rp_arena *arena;
    spans pages;        /* runs of them, in order */
    spans moved;        /* the last comes first: a variable may lie among pages */
    size_t pages_moved; /* the runs of them, which lead that list */
};

static int compare_starts(const void *a, const void *b)
{
    uint64_t left = ((const span *)a)->start, right = ((const span *)b)->start;
    return RP_COMPARE(left, right);
}

/* Widens sorted spans to whole units, and joins those that then touch. */
static spans join(rp_arena *arena, spans parts, uint64_t unit)
{
    spans joined = {0};
    RP_EACH (part, parts) {
        uint64_t start = part->start / unit * unit, end = rp_round_up(part->end, unit);
        span *last = joined.count ? &joined.items[joined.count - 1] : NULL;
        if (last && start <= last->end)
            last->end = RP_MAX(last->end, end);
        else
            *RP_PUSH(arena, joined) = (span){start, end, 0};
    }
    return joined;
}

static rp_error *list_pages(rp_placement *self, const rp_program *program)
{
    RP_SCRATCH(scratch);
    spans buffers = {0};
    RP_EACH (buffer, program->buffers) {
        if (!buffer->address || buffer->variable) continue;
        uint64_t size = RP_MAX(rp_buffer_size(buffer), 1);
        if (buffer->address >= LAST_ADDRESS || size >= LAST_ADDRESS)
            return rp_fail(RP_INVALID, "buffer %s lies where no device has memory", buffer->name);
        *RP_PUSH(scratch, buffers) = (span){buffer->address, buffer->address + size, 0};
    }
    if (buffers.count) qsort(buffers.items, buffers.count, sizeof(span), compare_starts);
    self->pages = join(self->arena, buffers, PAGE);
    return NULL;
}

static rp_error *place_block(rp_placement *self, rp_target *target, const span *block, span **next)
{
    if (!target->calls->reserve) return rp_fail(RP_DECLINED, "no choice of addresses");
    RP_TRY(target->calls->reserve(target, block->start, block->end - block->start));
    for (; *next < self->pages.items + self->pages.count && (*next)->start < block->end; ++*next) {
        span *it = *next;
        RP_TRY(target->calls->allocate_at(target, self->arena, it->start, it->end - it->start));
        it->now = it->start;
    }
    return NULL;
}

/* Neighbours move together, and keep their alignment. */
static rp_error *move(rp_placement *self, rp_target *target, span *pages)
{
    rp_allocation memory;
    RP_TRY(target->calls->allocate(target, self->arena, "the application's memory",
                                   pages->end - pages->start + PAGE, &memory));
    pages->now = rp_round_up(memory.address, PAGE);
    *RP_PUSH(self->arena, self->moved) = *pages;
    self->pages_moved++;
    return NULL;
}

rp_error *rp_placement_begin(rp_arena *arena, rp_target *target, const rp_program *program,
                             rp_progress *progress, rp_placement **out_placement)
{
    rp_placement *self = RP_NEW(arena, rp_placement, 1);
    self->arena = arena;
    RP_TRY(list_pages(self, program));
    spans blocks = join(arena, self->pages, BLOCK);
    span *next = self->pages.items;
    RP_EACH (block, blocks) {
        rp_error *error = place_block(self, target, block, &next);
        if (error && error->code == RP_ABSENT && !progress->must_run) {
            progress->crowded = true;
            error->code = RP_FAILED;
            return error;
        }
        if (error) rp_trace(target, "relocating: %s", error->text);
        rp_error_free(error);
        for (; next < self->pages.items + self->pages.count && next->start < block->end; next++)
            RP_TRY(move(self, target, next));
    }
    if (self->pages_moved) progress->relocated = true;
    *out_placement = self;
    return NULL;
}

static int compare_address(const void *address, const void *pages)
{
    uint64_t at = *(const uint64_t *)address;
    return (at >= ((const span *)pages)->end) - (at < ((const span *)pages)->start);
}

uint64_t rp_placement_address(const rp_placement *placement, const rp_buffer *buffer)
{
    const span *pages = bsearch(&buffer->address, placement->pages.items, placement->pages.count,
                                sizeof *pages, compare_address);
    return pages->now + (buffer->address - pages->start);
}

void rp_placement_forget_variables(rp_placement *placement)
{
    placement->moved.count = placement->pages_moved;
}

void rp_placement_add_variable(rp_placement *placement, const rp_buffer *buffer, uint64_t address)
{
    if (!buffer->address) return;
    *RP_PUSH(placement->arena, placement->moved) =
        (span){buffer->address, buffer->address + rp_buffer_size(buffer), address};
}

bool rp_placement_searches(const rp_placement *placement, uint64_t size)
{
    return placement->pages_moved || (placement->moved.count && size <= LARGEST_SEARCHED);
}

bool rp_placement_translate(const rp_placement *placement, bool back, uint64_t address, void *data,
                            size_t size)
{
    uint64_t word, lowest = UINT64_MAX, highest = 0;
    bool found = false;
    RP_EACH (it, placement->moved) {
        lowest = RP_MIN(lowest, back ? it->now : it->start);
        highest = RP_MAX(highest, back ? it->now + (it->end - it->start) : it->end);
    }
    for (size_t at = -address % sizeof word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (char *)data + at, sizeof word);
        for (size_t i = placement->moved.count; word >= lowest && word < highest && i-- > 0;) {
            const span *it = &placement->moved.items[i];
            uint64_t offset = word - (back ? it->now : it->start);
            if (offset >= it->end - it->start) continue;
            word = (back ? it->start : it->now) + offset;
            memcpy((char *)data + at, &word, sizeof word);
            found = true;
            break;
        }
    }
    return found;
}
