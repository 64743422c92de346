#include "target/host/check/clocks.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

enum { WIDTH = 1 << RP_CLOCKS_DIGIT_BITS };

struct rp_clocks {
    size_t owners;
    bool is_leaf;
    union {
        rp_clocks *parts[WIDTH];
        uint32_t times[WIDTH];
    };
};

static unsigned digit_of(uint64_t key, unsigned place)
{
    return (key >> place * RP_CLOCKS_DIGIT_BITS) % WIDTH;
}

uint32_t rp_clocks_get(const rp_clocks *clocks, unsigned digits, uint64_t key)
{
    while (clocks && --digits)
        clocks = clocks->parts[digit_of(key, digits)];
    return clocks ? clocks->times[digit_of(key, 0)] : 0;
}

void rp_clocks_assign(rp_clocks **clocks, rp_clocks *other)
{
    rp_clocks *old = *clocks;
    if (other) other->owners++;
    *clocks = other;
    if (!old || --old->owners) return;
    for (unsigned i = 0; !old->is_leaf && i < WIDTH; i++)
        if (old->parts[i]) rp_clocks_assign(&old->parts[i], NULL);
    free(old);
}

/* The node, or a copy of it if it has other owners. */
static rp_clocks *own(rp_clocks **node)
{
    if ((*node)->owners == 1) return *node;
    rp_clocks *copy = rp_allocate(1, sizeof *copy);
    *copy = **node;
    (*node)->owners--;
    copy->owners = 1;
    for (unsigned i = 0; !copy->is_leaf && i < WIDTH; i++)
        if (copy->parts[i]) copy->parts[i]->owners++;
    return *node = copy;
}

void rp_clocks_raise(rp_clocks **clocks, unsigned digits, uint64_t key, uint32_t time)
{
    if (rp_clocks_get(*clocks, digits, key) >= time) return;
    for (;; clocks = &(*clocks)->parts[digit_of(key, digits)]) {
        digits--;
        if (!*clocks) {
            *clocks = rp_allocate(1, sizeof **clocks);
            **clocks = (rp_clocks){.owners = 1, .is_leaf = !digits};
        }
        own(clocks);
        if (!digits) break;
    }
    (*clocks)->times[digit_of(key, 0)] = time;
}

/* Whether no time of `other` is later. */
static bool covers(const rp_clocks *clocks, const rp_clocks *other)
{
    if (!other || clocks == other) return true;
    if (!clocks) return false;
    for (unsigned i = 0; i < WIDTH; i++)
        if (clocks->is_leaf ? clocks->times[i] < other->times[i]
                            : !covers(clocks->parts[i], other->parts[i]))
            return false;
    return true;
}

void rp_clocks_join(rp_clocks **clocks, rp_clocks *other)
{
    /* Taking the other's nodes where they will do keeps the next join short. */
    if (covers(other, *clocks)) {
        rp_clocks_assign(clocks, other);
        return;
    }
    if (covers(*clocks, other)) return;
    rp_clocks *node = own(clocks);
    for (unsigned i = 0; i < WIDTH; i++)
        if (node->is_leaf)
            node->times[i] = RP_MAX(node->times[i], other->times[i]);
        else
            rp_clocks_join(&node->parts[i], other->parts[i]);
}
