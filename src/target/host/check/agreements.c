/* Who in a block has stored a value that several threads store. A cell keeps only the last of them,
 * but a read is sound if it follows any. */
#include "target/host/core.h"

static rp_agreement *agreement_on(rp_checker *checker, uintptr_t address)
{
    return &checker->agreements[address * 0x9e3779b97f4a7c15 >> (64 - RP_AGREEMENT_BITS)];
}

static bool is_of_this_block(const rp_ordering *order, rp_record store)
{
    return store && rp_record_block(&order->layout, store) == order->block;
}

static void add_store(rp_checker *checker, uintptr_t address, rp_record store)
{
    const rp_ordering *order = &checker->ordering;
    rp_agreement *it = agreement_on(checker, address);
    bool is_in_use = is_of_this_block(order, it->first);
    if (!is_in_use || it->address != address) {
        if (is_in_use) checker->lost_agreements = true;
        *it = (rp_agreement){address, store, {0}};
    }
    unsigned rank = rp_record_rank(&order->layout, store);
    it->ranks[rank / 64] |= (uint64_t)1 << rank % 64;
}

/* A block that is still running cannot know that its store has become one of several. */
static void tell_block_of(rp_grid *grid, rp_record store)
{
    pthread_mutex_lock(&grid->lock);
    for (rp_core *core = grid->cores; core; core = core->next)
        if (core->checker.ordering.block == rp_record_block(&grid->checks.layout, store))
            core->checker.lost_agreements = true;
    pthread_mutex_unlock(&grid->lock);
}

void rp_note_agreement(rp_core *core, uintptr_t address, rp_record earlier, rp_record later)
{
    rp_checker *checker = &core->checker;
    if (!(earlier & RP_RECORD_AGREED) && is_of_this_block(&checker->ordering, earlier)) {
        rp_agreement *it = agreement_on(checker, address);
        if (it->address == address) it->first = 0;
        add_store(checker, address, earlier);
    } else if (!(earlier & RP_RECORD_AGREED)) {
        tell_block_of(core->grid, earlier);
    }
    add_store(checker, address, later);
}

bool rp_may_follow_agreed_store(rp_checker *checker, uintptr_t address)
{
    const rp_ordering *order = &checker->ordering;
    if (checker->lost_agreements || order->knows_any) return true;
    const rp_agreement *it = agreement_on(checker, address);
    unsigned rank = order->tracker.rank;
    return it->address == address && is_of_this_block(order, it->first) &&
           (it->ranks[rank / 64] >> rank % 64 & 1 || rp_precedes_barrier(order, it->first));
}
