#include "hunt/ledger.h"

#include "generate/print.h"
#include "hunt/kinds.h"

#include <pthread.h>

struct rp_ledger {
    pthread_mutex_t lock;
    rp_arena *arena;
    RP_LIST(rp_kind) kinds; /* in the order of their counts */
    RP_LIST(rp_suspect *) waiting;
    rp_hunt_totals totals;
};

static void unlock(rp_ledger **ledger)
{
    pthread_mutex_unlock(&(*ledger)->lock);
}

#define LOCK(ledger)                                                                               \
    pthread_mutex_lock(&(ledger)->lock);                                                           \
    rp_ledger *locked_ __attribute__((cleanup(unlock), unused)) = (ledger)

static void free_waiting(void *ledger)
{
    RP_EACH (suspect, ((rp_ledger *)ledger)->waiting)
        rp_arena_free((*suspect)->arena);
}

rp_ledger *rp_ledger_new(rp_arena *arena)
{
    rp_ledger *self = RP_NEW(arena, rp_ledger, 1);
    *self = (rp_ledger){PTHREAD_MUTEX_INITIALIZER, .arena = rp_arena_child(arena)};
    rp_arena_defer(arena, free_waiting, self);
    return self;
}

/* Frees it, if so. */
static bool is_explained(rp_ledger *self, rp_suspect *suspect)
{
    RP_EACH (kind, self->kinds) {
        if (kind->symptom != suspect->seen.symptom || !rp_kind_fits(kind, &suspect->kernel))
            continue;
        self->totals.kinds.items[kind - self->kinds.items].kernels++;
        rp_arena_free(suspect->arena);
        return true;
    }
    return false;
}

void rp_ledger_add_suspect(rp_ledger *ledger, rp_suspect *suspect)
{
    LOCK(ledger);
    if (!is_explained(ledger, suspect)) *RP_PUSH(ledger->arena, ledger->waiting) = suspect;
}

rp_suspect *rp_ledger_take_suspect(rp_ledger *ledger)
{
    LOCK(ledger);
    if (!ledger->waiting.count) return NULL;
    rp_suspect **smallest = ledger->waiting.items;
    RP_EACH (it, ledger->waiting)
        if ((*it)->kernel.statements.count < (*smallest)->kernel.statements.count) smallest = it;
    rp_suspect *taken = *smallest;
    *smallest = ledger->waiting.items[--ledger->waiting.count];
    return taken;
}

bool rp_ledger_add_kind(rp_ledger *ledger, const char *name, uint64_t kernels)
{
    LOCK(ledger);
    RP_EACH (known, ledger->totals.kinds)
        if (rp_same_text(known->name, name)) {
            known->kernels += kernels;
            return false;
        }
    *RP_PUSH(ledger->arena, ledger->totals.kinds) =
        (rp_kind_count){rp_format(ledger->arena, "%s", name), kernels};
    *RP_PUSH(ledger->arena, ledger->kinds) = rp_kind_parse(ledger->arena, name);
    size_t kept = 0;
    RP_EACH (it, ledger->waiting)
        if (!is_explained(ledger, *it)) ledger->waiting.items[kept++] = *it;
    ledger->waiting.count = kept;
    return true;
}

void rp_ledger_add_lacking(rp_ledger *ledger, const char *intrinsic)
{
    LOCK(ledger);
    rp_strings_intern(ledger->arena, &ledger->totals.lacking,
                      rp_format(ledger->arena, "%s", intrinsic));
}

bool rp_ledger_rules_out(rp_ledger *ledger, const rp_gen_kernel *kernel)
{
    LOCK(ledger);
    RP_EACH (kind, ledger->kinds)
        if (kind->symptom > RP_WRONG && rp_kind_fits(kind, kernel)) return true;
    RP_EACH (intrinsic, ledger->totals.lacking)
        if (rp_gen_calls(kernel, *intrinsic)) return true;
    return false;
}

void rp_ledger_count(rp_ledger *ledger, rp_hunt_totals more)
{
    LOCK(ledger);
    rp_hunt_totals_add(&ledger->totals, &more);
}

rp_hunt_totals rp_ledger_totals(rp_ledger *ledger, rp_arena *arena)
{
    LOCK(ledger);
    rp_hunt_totals totals = ledger->totals;
    RP_UNSHARE(arena, totals.kinds);
    RP_UNSHARE(arena, totals.lacking);
    return totals;
}
