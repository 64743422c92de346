#include "report/error_plot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { COLUMNS = 40, MOST_ROWS = 24, DEEPEST = 6 };

typedef struct {
    const char *path; /* a scope, or the first parts of one */
    size_t parent, depth, name;
    double largest, of_column[COLUMNS]; /* negative where the scope has no call */
} row;
typedef RP_LIST(row) rows;

static size_t row_of(rp_arena *arena, rows *list, size_t parent, const char *path)
{
    for (size_t i = 1; i < list->count; i++)
        if (rp_same_text(list->items[i].path, path)) return i;
    row it = {path, parent, list->items[parent].depth + 1,
              .name = parent ? strlen(list->items[parent].path) + 1 : 0};
    for (size_t column = 0; column < COLUMNS; column++)
        it.of_column[column] = -1;
    *RP_PUSH(arena, *list) = it;
    return list->count - 1;
}

static void add_error(row *it, size_t first, size_t end, double error)
{
    it->largest = fmax(it->largest, error);
    for (size_t column = first; column < RP_MAX(end, first + 1); column++)
        it->of_column[column] = fmax(it->of_column[column], error);
}

/* The first row is for all the calls. */
static rows rows_to_depth(rp_arena *arena, rp_call_errors errors, size_t depth)
{
    rows list = {0};
    RP_PUSH(arena, list)->path = "all calls";
    for (size_t i = 0; i < errors.count; i++) {
        const char *scope = errors.items[i].scope;
        size_t first = i * COLUMNS / errors.count, end = (i + 1) * COLUMNS / errors.count, at = 0;
        add_error(list.items, first, end, errors.items[i].error);
        for (size_t length = 0;
             scope[length] && list.items[at].depth < depth && list.count <= MOST_ROWS;) {
            length += 1 + strcspn(scope + length + 1, "./");
            at = row_of(arena, &list, at, rp_copy(arena, scope, length));
            add_error(&list.items[at], first, end, errors.items[i].error);
        }
    }
    return list;
}

/* From 1 for an error of 1e-9 or less, to 9 for one of 0.1 or more. */
static char sign_of(double error)
{
    if (error <= 0) return error < 0 ? ' ' : '.';
    return (char)('0' + (int)fmin(fmax(10 + floor(log10(error)), 1), 9));
}

/* Numbered layers keep their order, whichever of them shows first among the errors. */
static bool precedes(const row *a, const row *b)
{
    return isdigit((unsigned char)a->path[a->name]) && isdigit((unsigned char)b->path[b->name]) &&
           strverscmp(a->path, b->path) < 0;
}

static void add_tree(rp_arena *arena, rows list, size_t at, rp_strings *lines)
{
    const row *it = &list.items[at];
    char strip[COLUMNS + 1] = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        strip[column] = sign_of(it->of_column[column]);
    *RP_PUSH(arena, *lines) = rp_format(arena, "  |%s| %7.1e  %*s%s", strip, it->largest,
                                        (int)it->depth * 2, "", it->path + it->name);
    rp_indices children = {0};
    for (size_t i = at + 1; i < list.count; i++) {
        if (list.items[i].parent != at) continue;
        uint64_t *place = RP_PUSH(arena, children);
        for (; place > children.items && precedes(&list.items[i], &list.items[place[-1]]); place--)
            *place = place[-1];
        *place = i;
    }
    RP_EACH (child, children)
        add_tree(arena, list, *child, lines);
}

rp_strings rp_error_plot_lines(rp_arena *arena, rp_call_errors errors)
{
    rp_strings lines = {0};
    if (!errors.count) return lines;
    size_t depth = DEEPEST;
    rows list = rows_to_depth(arena, errors, depth);
    while (list.count > MOST_ROWS && depth > 1)
        list = rows_to_depth(arena, errors, --depth);
    *RP_PUSH(arena, lines) =
        "sampled error along the calls (9 is 1e-1 or more, 8 is 1e-2, and so on; . is none):";
    add_tree(arena, list, 0, &lines);
    return lines;
}
