#include "against/link.h"

#include "against/player.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t largest_of(rp_tensor_pairs pairs, uint64_t largest, uint64_t most_bytes)
{
    RP_EACH (pair, pairs) {
        uint64_t size = rp_dense_size(pair->of[RP_BASELINE]);
        if (size <= most_bytes) largest = RP_MAX(largest, size);
    }
    return largest;
}

rp_error *rp_link_open(rp_arena *arena, rp_link_ends ends, const rp_stages *stages,
                       uint64_t most_bytes, rp_progress *progress, rp_link *out_link)
{
    uint64_t size = (rp_most_hashes(stages) + 1) * sizeof(uint64_t);
    RP_EACH (stage, stages->list)
        size = largest_of(stage->inputs, largest_of(stage->outputs, size, most_bytes), most_bytes);
    void *memory = ftruncate(ends.memory, (off_t)size)
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ends.memory, 0);
    if (memory == MAP_FAILED) return rp_fail_errno(RP_NO_MEMORY, "sharing memory between workers");
    rp_arena_own_mapping(arena, memory, size);
    signal(SIGPIPE, SIG_IGN);
    *out_link = (rp_link){ends.socket, progress, memory, size};
    return NULL;
}

static rp_error *other_side_ended(void)
{
    return rp_fail(RP_ABSENT, "the run of the other archive has ended");
}

rp_error *rp_link_send(const rp_link *link, rp_link_message message)
{
    return write(link->socket, &message, sizeof message) == sizeof message ? NULL
                                                                           : other_side_ended();
}

/* To wait is no hang: the other side has a supervisor of its own. */
rp_error *rp_link_receive(const rp_link *link, rp_link_message *out_message)
{
    ssize_t size;
    do {
        rp_progress_set(link->progress, RP_PHASE_CHECK, link->progress->step);
        size = read(link->socket, out_message, sizeof *out_message);
    } while (size < 0 && (errno == EAGAIN || errno == EINTR));
    return size == sizeof *out_message ? NULL : other_side_ended();
}

rp_error *rp_link_ask(const rp_link *link, rp_link_message message)
{
    RP_TRY(rp_link_send(link, message));
    return rp_link_receive(link, &message);
}
