#include "exec/page_hasher.h"

#include "tensor/fingerprint.h"

enum { MOST_HASHES = 1 << 17, PAGES_A_CHUNK = RP_CHUNK_SIZE / RP_PAGE_SIZE };

struct rp_page_hasher {
    rp_arena *arena;
    const rp_build *build;
    const rp_run *run;
    rp_look_visitor *visit;
    void *context;
    uint64_t *hashes; /* of the looks, in order */
    size_t room, used;
    RP_LIST(rp_look) looks;
    RP_LIST(rp_page_span) unstarted;
    size_t started; /* the hashes before those of these spans */
};

void rp_look_add_up(void *context, const rp_look *look, const uint64_t *hashes)
{
    for (uint64_t page = look->pages.first; page < look->pages.end; page++)
        ((uint64_t *)context)[look->step] += *hashes++;
}

rp_error *rp_page_hasher_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                             rp_look_visitor *visit, void *context, rp_page_hasher **out_hasher)
{
    enum { LEAST_HASHES = 4096, HASHES_A_STEP = 16 };
    rp_target *target = build->target;
    double wanted = LEAST_HASHES + rp_program_peak_size(build->program) / RP_PAGE_SIZE +
                    HASHES_A_STEP * (double)build->program->steps.count;
    rp_page_hasher *self = *out_hasher = RP_NEW(arena, rp_page_hasher, 1);
    *self = (rp_page_hasher){arena, build,   run,
                             visit, context, .room = (size_t)RP_MIN(wanted, MOST_HASHES)};
    if (target->calls->fingerprint_pages)
        return target->calls->allocate_shared(target, arena, self->room * sizeof *self->hashes,
                                              (void **)&self->hashes);
    self->hashes = RP_NEW(arena, uint64_t, self->room);
    return NULL;
}

rp_error *rp_page_hasher_start(rp_page_hasher *hasher)
{
    rp_target *target = hasher->build->target;
    if (hasher->unstarted.count)
        RP_TRY(target->calls->fingerprint_pages(target, hasher->unstarted.items,
                                                hasher->unstarted.count,
                                                hasher->hashes + hasher->started));
    hasher->unstarted.count = 0;
    hasher->started = hasher->used;
    return NULL;
}

rp_error *rp_page_hasher_finish(rp_page_hasher *hasher)
{
    RP_TRY(rp_page_hasher_start(hasher));
    RP_TRY(rp_queue_drain(rp_run_queue(hasher->run)));
    const uint64_t *hashes = hasher->hashes;
    RP_EACH (look, hasher->looks) {
        hasher->visit(hasher->context, look, hashes);
        hashes += look->pages.end - look->pages.first;
    }
    hasher->looks.count = hasher->used = hasher->started = 0;
    return NULL;
}

typedef struct {
    uint64_t offset, *hashes;
} host_hashing;

static rp_error *hash_chunk(void *context, size_t chunk, const void *data, size_t size)
{
    const host_hashing *self = context;
    for (size_t at = 0; at < size; at += RP_PAGE_SIZE)
        self->hashes[chunk * PAGES_A_CHUNK + at / RP_PAGE_SIZE] =
            rp_fingerprint_part((const char *)data + at, RP_MIN(size - at, RP_PAGE_SIZE),
                                self->offset + chunk * RP_CHUNK_SIZE + at);
    return NULL;
}

static rp_error *add_part(rp_page_hasher *self, rp_look look)
{
    rp_view view = rp_buffer_view(self->build->program, look.pages.buffer);
    if (look.within) view.range = *look.within;
    uint64_t skipped = look.pages.first * RP_PAGE_SIZE;
    view.range.offset += skipped;
    view.range.size = RP_MIN(view.range.size, look.pages.end * RP_PAGE_SIZE) - skipped;
    rp_contents contents = rp_run_contents(self->run, view);
    /* Where things lie today is no change, and only the host can put pointers back. */
    bool on_host = !contents.target->calls->fingerprint_pages ||
                   rp_run_has_moved_pointers(self->run, look.pages.buffer);
    if (on_host) {
        RP_TRY(rp_page_hasher_start(self));
        RP_TRY(rp_queue_drain(rp_run_queue(self->run)));
        RP_TRY(rp_contents_visit(&contents, hash_chunk,
                                 &(host_hashing){skipped, self->hashes + self->used}));
    } else {
        *RP_PUSH(self->arena, self->unstarted) =
            (rp_page_span){contents.address, contents.size, skipped};
    }
    *RP_PUSH(self->arena, self->looks) = look;
    self->used += look.pages.end - look.pages.first;
    if (on_host) self->started = self->used;
    return NULL;
}

rp_error *rp_page_hasher_add(rp_page_hasher *hasher, rp_look look)
{
    for (uint64_t end = look.pages.end; look.pages.first < end; look.pages.first = look.pages.end) {
        if (hasher->used == hasher->room) RP_TRY(rp_page_hasher_finish(hasher));
        look.pages.end = RP_MIN(end, look.pages.first + hasher->room - hasher->used);
        RP_TRY(add_part(hasher, look));
    }
    return NULL;
}
