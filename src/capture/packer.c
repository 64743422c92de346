#include "capture/packer.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "inject/spool.h"
#include "program/names.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

/* An idle packer looks less and less often, to spare a cluster's file system. */
enum { SHORTEST_PAUSE = 2, LONGEST_PAUSE = 128 }; /* milliseconds */

struct rp_packer {
    rp_arena *arena;
    const char *folder;
    rp_names *packs;
    bool running;
    _Atomic bool stopping;
    int stop; /* an event */
    pthread_t thread;
};

typedef struct {
    rp_pack *pack;
    const char *path;
    uint64_t number;
} piece;

typedef struct {
    const rp_packer *packer;
    RP_LIST(piece) pieces;
    rp_phase_listener listener;
} round_of_pieces;

static void stop(void *resource)
{
    rp_packer *self = resource;
    if (!self->running) return;
    self->stopping = true;
    eventfd_write(self->stop, 1);
    pthread_join(self->thread, NULL);
    self->stopping = false;
    self->running = false;
}

rp_packer *rp_packer_new(rp_arena *arena, const char *folder)
{
    rp_arena *own = rp_arena_child(arena);
    rp_packer *self = RP_NEW(own, rp_packer, 1);
    *self = (rp_packer){own, folder, rp_names_new(own), .stop = eventfd(0, EFD_CLOEXEC)};
    if (self->stop >= 0) rp_arena_own_fd(own, self->stop);
    rp_arena_defer(arena, stop, self);
    return self;
}

rp_error *rp_packer_pack(rp_packer *packer, const char *spool, rp_pack **out_pack)
{
    *out_pack = (rp_pack *)rp_names_find(packer->packs, spool);
    if (*out_pack) return NULL;
    rp_arena *arena = rp_arena_new();
    rp_error *error = rp_pack_open(arena, spool, out_pack);
    if (error) {
        rp_arena_free(arena);
        return error;
    }
    rp_arena_own_arena(packer->arena, arena);
    rp_names_set(packer->packs, rp_format(arena, "%s", spool), *out_pack);
    return NULL;
}

static int compare_numbers(const void *a, const void *b)
{
    uint64_t left = ((const piece *)a)->number, right = ((const piece *)b)->number;
    return RP_COMPARE(left, right);
}

/* In the order in which a replay will read them. */
static rp_error *list_pieces(rp_arena *arena, rp_packer *self, round_of_pieces *round)
{
    rp_strings names = {0};
    RP_TRY(rp_folder_names(arena, self->folder, &names));
    RP_EACH (name, names) {
        const char *suffix = strstr(*name, RP_SPOOL_SUFFIX ".");
        if (!suffix || !rp_ends_with(*name, RP_PIECE_SUFFIX)) continue;
        const char *dot = suffix + strlen(RP_SPOOL_SUFFIX);
        piece *it = RP_PUSH(arena, round->pieces);
        it->path = rp_format(arena, "%s/%s", self->folder, *name);
        it->number = (uint32_t)strtoul(dot + 1, NULL, 10);
        RP_TRY(rp_packer_pack(
            self, rp_format(arena, "%s/%.*s", self->folder, (int)(dot - *name), *name), &it->pack));
    }
    if (round->pieces.count)
        qsort(round->pieces.items, round->pieces.count, sizeof(piece), compare_numbers);
    return NULL;
}

static rp_error *take_piece(void *context, size_t index)
{
    const round_of_pieces *round = context;
    const piece *it = &round->pieces.items[index];
    if (round->packer->stopping) return NULL;
    if (rp_task_thread() == 0)
        rp_phase_show(round->listener, "compressing", (double)index / (double)round->pieces.count);
    return rp_pack_take_piece(it->pack, it->path, it->number);
}

static rp_error *take_pieces(rp_packer *self, rp_phase_listener listener, size_t *out_count)
{
    RP_SCRATCH(scratch);
    round_of_pieces round = {self, .listener = listener};
    RP_TRY(list_pieces(scratch, self, &round));
    RP_TRY(rp_parallel_for(round.pieces.count, take_piece, &round));
    *out_count = round.pieces.count;
    return NULL;
}

static void *follow(void *argument)
{
    rp_packer *self = argument;
    for (int pause = 0; poll(&(struct pollfd){self->stop, POLLIN, 0}, 1, pause) <= 0;) {
        size_t count = 0;
        rp_error_free(take_pieces(self, (rp_phase_listener){0}, &count));
        pause = count ? 0 : RP_MIN(RP_MAX(2 * pause, SHORTEST_PAUSE), LONGEST_PAUSE);
    }
    return NULL;
}

void rp_packer_start(rp_packer *packer)
{
    packer->running = packer->stop >= 0 && !pthread_create(&packer->thread, NULL, follow, packer);
}

rp_error *rp_packer_finish(rp_packer *packer, rp_phase_listener listener)
{
    stop(packer);
    return take_pieces(packer, listener, &(size_t){0});
}
