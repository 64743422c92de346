/* A rank must never wait here for its peers, which may be waiting for its next call. So the stream
 * copies the bytes aside, and a thread writes them to the spool once it has. */
#include "inject/exchanges.h"

#include "inject/callers.h"
#include "inject/collective_hooks.h"
#include "inject/snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { READ_AT_ONCE = 16 * RP_PIECE_SIZE, MOST_SET_ASIDE = 1 << 30 };
/* With no copy written for this long, the oldest is taken to be waiting for a peer. */
enum { SECONDS_FOR_ROOM = 1, SECONDS_AT_END = 10 };

typedef struct pending {
    struct pending *next;
    const char *call;
    rp_stash stash;
    uint64_t size;
    rp_pieces pieces;
} pending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER, written = PTHREAD_COND_INITIALIZER;
static pending *oldest, *newest;
static uint64_t set_aside;
static bool has_thread, stalled;
static _Atomic unsigned calls_followed;

bool rp_exchanges_are_followed(void)
{
    return calls_followed;
}

static void write_out(const pending *it, uint64_t address, uint8_t *bytes, int status)
{
    int device = it->stash.device;
    for (uint64_t at = 0; !status && at < it->size; at += READ_AT_ONCE) {
        size_t size = RP_MIN(it->size - at, READ_AT_ONCE);
        status = rp_recorder_backend.download(device, bytes, address + at, size);
        rp_error *error = status ? NULL : rp_pieces_write(it->pieces, at, bytes, size);
        if (error) rp_capture_stop(device, it->call, error->text);
        rp_error_free(error);
    }
    rp_lock();
    rp_expect_success(device, it->call, status);
    rp_unlock();
}

static void *keep_writing(void *unused)
{
    uint8_t *bytes = rp_allocate(READ_AT_ONCE, 1);
    rp_recorder_is_calling = true;
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!oldest)
            pthread_cond_wait(&added, &lock);
        pending *it = oldest;
        pthread_mutex_unlock(&lock);
        write_out(it, it->stash.address, bytes, rp_recorder_backend.wait_stash(&it->stash));
        rp_recorder_backend.free_stash(&it->stash);
        pthread_mutex_lock(&lock);
        oldest = it->next;
        set_aside -= it->size;
        stalled = false;
        free(it);
        pthread_cond_broadcast(&written);
    }
    return unused;
}

/* Gives whether it came down to that. */
static bool wait_until_at_most(uint64_t bytes, int seconds)
{
    for (struct timespec until; set_aside > bytes;) {
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += seconds;
        if (pthread_cond_timedwait(&written, &lock, &until) == ETIMEDOUT) return false;
    }
    return true;
}

void rp_exchanges_finish(void)
{
    if (!rp_recorder_is_on()) return;
    pthread_mutex_lock(&lock);
    wait_until_at_most(0, SECONDS_AT_END);
    pthread_mutex_unlock(&lock);
}

static bool start_thread(void)
{
    sigset_t all, mask;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    bool started = !pthread_create(&thread, NULL, keep_writing, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    /* Now, so that it runs before the handlers with which the runtime ends. */
    return started && !atexit(rp_exchanges_finish);
}

static void write_later(pending it, const rp_exchange *exchange, uint64_t address)
{
    pthread_mutex_lock(&lock);
    if (!has_thread) has_thread = start_thread();
    if (!stalled) stalled = !wait_until_at_most(MOST_SET_ASIDE, SECONDS_FOR_ROOM);
    bool deferred =
        has_thread && !rp_recorder_backend.stash(exchange->stream, address, it.size, &it.stash);
    if (deferred) {
        pending *last = rp_allocate(1, sizeof *last);
        *last = it;
        *(oldest ? &newest->next : &oldest) = last;
        newest = last;
        set_aside += it.size;
        pthread_cond_signal(&added);
    }
    pthread_mutex_unlock(&lock);
    if (deferred) return;
    /* The device has no room for a copy. */
    RP_SCRATCH(scratch);
    write_out(&it, address, RP_NEW(scratch, uint8_t, RP_MIN(it.size, READ_AT_ONCE)),
              rp_recorder_backend.wait_stream(exchange->stream));
}

/* The part of it that lies in one region; its size is 0 if nothing more can be recorded. */
static pending promise(const rp_exchange *exchange, uint64_t address)
{
    pending it = {.call = exchange->call};
    rp_lock();
    rp_region *region = rp_device_region_at(address);
    if (!region) {
        rp_capture_stop(0, it.call, "it uses memory whose allocation on a device was not seen");
    } else if (rp_is_recording(region->device)) {
        it.stash.device = region->device;
        it.size =
            RP_MIN(exchange->address + exchange->size, region->address + region->size) - address;
        rp_spool_place place = rp_region_place(region, address);
        it.pieces =
            rp_spool_promise(rp_track_of(region->device)->spool,
                             (rp_spool_record){exchange->received ? RP_SPOOL_UPLOAD : RP_SPOOL_READ,
                                               0, it.size, place, place});
        if (exchange->received) rp_region_note_write(region, address, NULL, it.size);
    }
    rp_unlock();
    return it;
}

static void record(const rp_exchange *exchanges, size_t count, bool received)
{
    for (const rp_exchange *exchange = exchanges; exchange < exchanges + count; exchange++) {
        if (exchange->received != received || !rp_recorder_is_on()) continue;
        if (rp_recorder_backend.is_capturing(exchange->stream)) {
            rp_capture_stop(0, exchange->call, "a collective in a graph is not captured");
            return;
        }
        for (uint64_t at = 0; at < exchange->size;) {
            pending it = promise(exchange, exchange->address + at);
            if (!it.pieces.spool) break;
            write_later(it, exchange, exchange->address + at);
            at += it.size;
        }
    }
}

static void before(const rp_exchange *exchanges, size_t count)
{
    rp_recorder_is_calling = true;
    calls_followed++;
    record(exchanges, count, false);
}

static void after(const rp_exchange *exchanges, size_t count, bool succeeded)
{
    if (succeeded) record(exchanges, count, true);
    calls_followed--;
    rp_recorder_is_calling = false;
}

static void allocating(bool on)
{
    rp_collective_library_allocates = on;
}

__attribute__((visibility("default"))) const rp_collective_hooks reprise_collective_hooks = {
    before, after, allocating, rp_exchanges_finish};
