/* cuda::barrier and the pipeline of several threads, on the host. */
#pragma once

#include <reprise/host/language/phases.h>
#include <reprise/libcu/pipeline.h>

namespace reprise
{
struct no_completion {
};
} // namespace reprise

// clang-format off
namespace cuda
{

/* As a base, a completion without members takes no room. */
template <thread_scope Scope, class Completion = reprise::no_completion> struct barrier : Completion {
    using arrival_token = reprise::u64;
    static constexpr reprise::scope among = int(Scope) <= thread_scope_block ? reprise::block_scope : reprise::device_scope;
    mutable reprise::u64 word;

    barrier() = default;
    barrier(const barrier &) = delete;
    barrier(ptrdiff_t count, Completion completion = Completion()) : Completion(completion) { reprise::phases::initialise(&word, count); }
    friend RP_INLINE void init(barrier *self, ptrdiff_t count) { reprise::phases::initialise(&self->word, count); }
    friend RP_INLINE void init(barrier *self, ptrdiff_t count, const Completion &completion)
    {
        if (!std::is_empty<Completion>::value) memcpy(static_cast<void *>(self), &completion, sizeof completion);
        init(self, count);
    }

    static constexpr ptrdiff_t max() { return reprise::phases::most_arrivals; }
    RP_INLINE arrival_token arrive(ptrdiff_t count = 1) { return rp_arrive({reprise::u64(count), false, true, 0, among}); }
    RP_INLINE void arrive_and_drop() { rp_arrive({1, true, true, 0, among}); }
    RP_INLINE void arrive_and_wait() { wait(arrive()); }
    RP_INLINE void wait(arrival_token &&token) const { wait_parity(reprise::phases::parity_of(token)); }
    RP_INLINE void wait_parity(bool parity) const { while (!reprise::phases::has_ended(&word, parity, among)) {} }

    RP_INLINE void rp_copy(void *to, const void *from, size_t size)
    {
        const bool in_block = among == reprise::block_scope || reprise::is_shared(&word);
        if (!in_block) return reprise::copies::make((char *)to, (const char *)from, size, size);
        reprise::copies::start(to, from, size, size, &word);
        reprise::phases::release_to(&word, among);
    }

    RP_INLINE arrival_token rp_arrive(reprise::phases::arrival how)
    {
        return reprise::phases::arrive(&word, how, [this](bool parity) {
            if constexpr (!std::is_same<Completion, reprise::no_completion>::value) {
                reprise::phases::order_with(&word, parity, reprise::acquire, among);
                (*this)();
                reprise::phases::order_with(&word, parity, reprise::release, among);
            }
        });
    }
};

template <thread_scope Scope> RP_INLINE void pipeline_producer_commit(pipeline<thread_scope_thread> &, barrier<Scope> &done)
{ reprise::phases::take_copies(&done.word, done.among); }

template <thread_scope Scope> struct rp_stage { barrier<Scope> produced, consumed; };
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {
    rp_stage<Scope> stages[Stages];
    atomic<unsigned, Scope> members;
};

template <thread_scope Scope> struct pipeline {
    rp_stage<Scope> *stages;
    atomic<unsigned, Scope> *members;
    unsigned count;
    reprise::u64 committed = 0, released = 0;

    pipeline(rp_stage<Scope> *all, atomic<unsigned, Scope> *threads, unsigned length) : stages(all), members(threads), count(length) {}
    pipeline(pipeline &&other) : stages(other.stages), members(other.members), count(other.count),
                                 committed(other.committed), released(other.released) { other.members = nullptr; }
    RP_INLINE ~pipeline() { if (members) quit(); }

    RP_INLINE void producer_acquire() { stages[committed % count].consumed.wait_parity(!(committed / count % 2)); }
    RP_INLINE void producer_commit()
    {
        barrier<Scope> &produced = stages[committed++ % count].produced;
        reprise::phases::take_copies(&produced.word, produced.among);
        produced.arrive();
    }
    RP_INLINE void consumer_wait() { stages[released % count].produced.wait_parity(released / count % 2); }
    RP_INLINE void consumer_release() { stages[released++ % count].consumed.arrive(); }
    RP_INLINE bool quit() { const bool is_last = members->fetch_sub(1) == 1; members = nullptr; return is_last; }
    RP_INLINE void rp_copy(void *to, const void *from, size_t size) { reprise::copies::start(to, from, size, size); }
};
// clang-format on

template <class Group, thread_scope Scope, unsigned char Stages>
RP_INLINE pipeline<Scope> rp_make_pipeline(const Group &group,
                                           pipeline_shared_state<Scope, Stages> *state,
                                           size_t producers, size_t consumers)
{
    if (group.thread_rank() == 0) {
        for (rp_stage<Scope> &stage : state->stages)
            init(&stage.produced, producers), init(&stage.consumed, consumers);
        state->members.held = unsigned(group.size());
    }
    group.sync();
    return {state->stages, &state->members, Stages};
}

template <class Group, class State> RP_INLINE auto make_pipeline(const Group &group, State *state)
{
    return rp_make_pipeline(group, state, group.size(), group.size());
}

template <class Group, class State>
RP_INLINE auto make_pipeline(const Group &group, State *state, size_t producers)
{
    return rp_make_pipeline(group, state, producers, group.size() - producers);
}

template <class Group, class State>
RP_INLINE auto make_pipeline(const Group &group, State *state, pipeline_role role)
{
    if (group.thread_rank() == 0) state->members.held = 0;
    group.sync();
    state->members.fetch_add(role == pipeline_role::producer, memory_order_relaxed);
    group.sync();
    return make_pipeline(group, state, size_t(group.thread_rank() == 0 ? state->members.held : 0));
}

} // namespace cuda
