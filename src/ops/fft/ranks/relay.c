#include "ops/fft/ranks/relay.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    _Atomic uint32_t asked, answered; /* counts */
    _Atomic size_t plan;
    double seconds;
    rp_code code; /* or 0 */
    char text[2048];
} mailbox;

typedef struct {
    const rp_fft *fft;
    void *data;
} shared_plan;

struct rp_rank_relay {
    rp_arena *arena;
    rp_rank_set *set;
    RP_LIST(shared_plan) plans;
    mailbox *box;
    pthread_t thread;
    _Atomic bool closing;
};

/* Unlike a semaphore, a bare counter has no state that the other process could spoil. */
static void raise_count(_Atomic uint32_t *count, uint32_t value)
{
    *count = value;
    syscall(SYS_futex, count, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void wait_for_change(_Atomic uint32_t *count, uint32_t from)
{
    syscall(SYS_futex, count, FUTEX_WAIT, from, NULL, NULL, 0);
}

static rp_error *run(const rp_rank_relay *self, size_t number, double *out_seconds)
{
    if (number >= self->plans.count) return rp_fail(RP_FAILED, "there is no such plan");
    shared_plan plan = self->plans.items[number];
    return rp_rank_set_run(self->set, number, plan.fft, plan.data, plan.data, out_seconds);
}

static void *answer(void *context)
{
    rp_rank_relay *self = context;
    mailbox *box = self->box;
    for (uint32_t answered = 0; !self->closing;) {
        uint32_t asked = box->asked;
        if (asked == answered) wait_for_change(&box->asked, asked);
        if (asked == answered || self->closing) continue;
        double seconds = 0;
        rp_error *error = run(self, box->plan, &seconds);
        box->seconds = seconds;
        box->code = error ? error->code : 0;
        if (error) snprintf(box->text, sizeof box->text, "%s", error->text);
        rp_error_free(error);
        raise_count(&box->answered, answered = asked);
    }
    return NULL;
}

/* The case's process has ended by now. */
static void close_relay(void *resource)
{
    rp_rank_relay *self = resource;
    self->closing = true;
    rp_rank_set_abandon(self->set);
    raise_count(&self->box->asked, self->box->asked + 1);
    pthread_join(self->thread, NULL);
}

static rp_error *share_memory(rp_arena *arena, size_t size, void **out_memory)
{
    *out_memory = rp_map_shared_memory(size);
    if (!*out_memory) return rp_fail(RP_NO_MEMORY, "too little memory on the host");
    rp_arena_own_mapping(arena, *out_memory, size);
    return NULL;
}

rp_error *rp_rank_relay_new(rp_arena *arena, rp_rank_set *set, rp_rank_relay **out_relay)
{
    rp_rank_relay *self = RP_NEW(arena, rp_rank_relay, 1);
    /* What is added later must outlast the thread too. */
    *self = (rp_rank_relay){.arena = rp_arena_child(arena), .set = set};
    RP_TRY(share_memory(self->arena, sizeof *self->box, (void **)&self->box));
    errno = pthread_create(&self->thread, NULL, answer, self);
    if (errno) return rp_fail_errno(RP_FAILED, "starting a thread");
    rp_arena_defer(arena, close_relay, self);
    *out_relay = self;
    return NULL;
}

rp_error *rp_rank_relay_add(rp_rank_relay *relay, const rp_fft *fft, size_t *out_plan,
                            void **out_data)
{
    RP_TRY(share_memory(relay->arena,
                        RP_MAX(rp_fft_dense_size(fft, &fft->in), rp_fft_dense_size(fft, &fft->out)),
                        out_data));
    *out_plan = relay->plans.count;
    *RP_PUSH(relay->arena, relay->plans) = (shared_plan){fft, *out_data};
    return NULL;
}

rp_error *rp_rank_relay_run(rp_rank_relay *relay, size_t plan, double *out_seconds)
{
    mailbox *box = relay->box;
    uint32_t before = box->answered;
    box->plan = plan;
    raise_count(&box->asked, before + 1);
    while (box->answered == before)
        wait_for_change(&box->answered, before);
    *out_seconds = box->seconds;
    return box->code ? rp_fail(box->code, "%s", box->text) : NULL;
}
