#include "base/arena.h"

#include <search.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_SIZE = 0 }; /* one block for each allocation, so that overruns are seen */
#else
enum { BLOCK_SIZE = 16384 };
#endif

typedef struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
} block;

typedef struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
} deferred;

struct rp_arena {
    block *blocks;
    deferred *deferred;
    char *spare;
    size_t spare_size, block_size;
};

rp_arena *rp_arena_new(void)
{
    return rp_allocate(1, sizeof(rp_arena));
}

void rp_arena_free(rp_arena *arena)
{
    if (!arena) return;
    for (deferred *entry = arena->deferred; entry; entry = entry->next)
        entry->release(entry->resource);
    for (block *next; arena->blocks; arena->blocks = next) {
        next = arena->blocks->next;
        free(arena->blocks);
    }
    free(arena);
}

static void free_child(void *child)
{
    rp_arena_free(child);
}

void rp_arena_own_arena(rp_arena *parent, rp_arena *child)
{
    rp_arena_defer(parent, free_child, child);
}

rp_arena *rp_arena_child(rp_arena *parent)
{
    rp_arena *child = rp_arena_new();
    rp_arena_own_arena(parent, child);
    return child;
}

void rp_arena_leave_scope(rp_arena **arena)
{
    rp_arena_free(*arena);
}

static char *add_block(rp_arena *arena, block *added)
{
    if (!added) rp_out_of_memory();
    added->next = arena->blocks;
    arena->blocks = added;
    return added->bytes;
}

void *rp_arena_allocate(rp_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2) rp_out_of_memory();
    if (total + 1 > BLOCK_SIZE / 4) return add_block(arena, calloc(1, sizeof(block) + total));

    /* Most arenas hold little, and around a fork each page that is written costs a fault. So only
     * what is given out is zeroed, and the first blocks are small. */
    total = (total / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (total > arena->spare_size) {
        arena->block_size = RP_MIN(BLOCK_SIZE, 4 * RP_MAX(arena->block_size, total));
        arena->spare = add_block(arena, malloc(sizeof(block) + arena->block_size));
        arena->spare_size = arena->block_size;
    }
    char *given = arena->spare;
    arena->spare += total;
    arena->spare_size -= total;
    return memset(given, 0, total);
}

void rp_arena_defer(rp_arena *arena, void (*release)(void *), void *resource)
{
    deferred *entry = RP_NEW(arena, deferred, 1);
    *entry = (deferred){arena->deferred, release, resource};
    arena->deferred = entry;
}

static void close_fd(void *fd)
{
    close((int)(intptr_t)fd);
}

void rp_arena_own_fd(rp_arena *arena, int fd)
{
    rp_arena_defer(arena, close_fd, (void *)(intptr_t)fd);
}

static void unmap(void *mapping)
{
    const rp_bytes *bytes = mapping;
    munmap((void *)bytes->data, bytes->size);
}

void rp_arena_own_mapping(rp_arena *arena, void *start, size_t size)
{
    rp_arena_defer(arena, unmap, rp_copy(arena, &(rp_bytes){start, size}, sizeof(rp_bytes)));
}

static void keep_item(void *item)
{
    (void)item;
}

static void destroy_tree(void *root)
{
    tdestroy(*(void **)root, keep_item);
}

void rp_arena_own_tree(rp_arena *arena, void **root)
{
    rp_arena_defer(arena, destroy_tree, root);
}

void *rp_copy(rp_arena *arena, const void *data, size_t size)
{
    void *copy = rp_arena_allocate(arena, size + 1, 1);
    if (size) memcpy(copy, data, size);
    return copy;
}

char *rp_copy_text(rp_arena *arena, const char *text)
{
    return text ? rp_copy(arena, text, strlen(text)) : NULL;
}

char *rp_format(rp_arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) rp_out_of_memory();
    char *copy = rp_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

void *rp_list_grow(rp_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    *capacity = count ? count * 2 : 2;
    void *grown = rp_arena_allocate(arena, *capacity, item_size);
    if (count) memcpy(grown, items, count * item_size);
    return grown;
}
