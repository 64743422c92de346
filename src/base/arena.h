/* An arena owns memory and other resources, and releases them together. Not thread-safe. */
#ifndef RP_BASE_ARENA_H
#define RP_BASE_ARENA_H

#include "base/error.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rp_arena rp_arena;

__attribute__((returns_nonnull)) rp_arena *rp_arena_new(void);
void rp_arena_free(rp_arena *arena);
/* One that is freed with its parent, for another thread to use. */
__attribute__((returns_nonnull)) rp_arena *rp_arena_child(rp_arena *parent);
void rp_arena_leave_scope(rp_arena **arena);

/* Declares an arena that is freed at the end of the scope. */
#define RP_SCRATCH(name)                                                                           \
    rp_arena *(name) __attribute__((cleanup(rp_arena_leave_scope), unused)) = rp_arena_new()

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *rp_arena_allocate(rp_arena *arena, size_t count,
                                                         size_t size);
#define RP_NEW(arena, type, count) ((type *)rp_arena_allocate(arena, count, sizeof(type)))

/* Calls release(resource) when the arena is freed, newest first. */
void rp_arena_defer(rp_arena *arena, void (*release)(void *), void *resource);
void rp_arena_own_fd(rp_arena *arena, int fd);
void rp_arena_own_mapping(rp_arena *arena, void *start, size_t size);
/* A tree of tsearch, without its items. */
void rp_arena_own_tree(rp_arena *arena, void **root);
void rp_arena_own_arena(rp_arena *parent, rp_arena *child);

/* A copy with a NUL after it, so that it serves for text too. */
__attribute__((returns_nonnull)) void *rp_copy(rp_arena *arena, const void *data, size_t size);
__attribute__((returns_nonnull)) char *rp_format(rp_arena *arena, const char *format, ...)
    RP_PRINTF(2);
/* NULL gives NULL. */
char *rp_copy_text(rp_arena *arena, const char *text);

/* A growing array in an arena; all zeros is the empty list. */
#define RP_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

__attribute__((returns_nonnull)) void *rp_list_grow(rp_arena *arena, void *items, size_t count,
                                                    size_t *capacity, size_t item_size);

/* Appends a zeroed item and gives its address, which holds until the next append. */
#define RP_PUSH(arena, list)                                                                       \
    ((list).items =                                                                                \
         rp_list_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),  \
     &(list).items[(list).count++])

/* Loops with `item` pointing at each item in turn. */
#define RP_EACH(item, list)                                                                        \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

/* Appends all the items of another list. */
#define RP_EXTEND(arena, list, more)                                                               \
    RP_EACH (added_, more)                                                                         \
    *RP_PUSH(arena, list) = *added_

/* Gives a copied list items of its own, so that they can be changed. */
#define RP_UNSHARE(arena, list)                                                                    \
    ((list).capacity = (list).count,                                                               \
     (list).items =                                                                                \
         rp_copy(arena, (list).items, (list).count * sizeof(__typeof__(*(list).items))))

typedef RP_LIST(const char *) rp_strings;

typedef struct {
    const uint8_t *data;
    size_t size;
} rp_bytes;

#endif
