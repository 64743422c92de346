/* A program for one kernel, with every part of it guessed from the source. */
#ifndef RP_WORKFLOW_INIT_SKETCH_H
#define RP_WORKFLOW_INIT_SKETCH_H

#include "workflow/init/instance.h"

typedef struct {
    const char *name, *about; /* the latter for a comment */
    rp_size_parameter size;
    bool is_dimension;
} rp_sketch_size;

typedef struct {
    rp_memory *memory;
    const char *variable; /* that it stands for; or NULL */
    bool is_const;
} rp_sketch_buffer;

typedef struct {
    const char *text;
    const char *guess; /* what is guessed in it; or NULL */
} rp_sketch_argument;

typedef struct {
    const rp_instance *instance;
    rp_walk *walk;
    rp_reached reached;
    int64_t dimension; /* the value of each size that nothing else settles */
    rp_names *settled; /* of other sizes, and how many values a buffer has: each an int64_t */
    rp_names *taken;   /* by sizes and buffers */
    RP_LIST(rp_sketch_size *) sizes;
    RP_LIST(rp_sketch_buffer) buffers;
    RP_LIST(rp_sketch_argument) arguments;
    rp_strings defaults; /* the parameters that are left out */
    int64_t block[3];
    const char *block_source;
    rp_polynomial grid[3];
    rp_polynomial threads[3]; /* unknown unless they say the same as `grid` */
    rp_polynomial room;       /* the elements of a buffer whose uses could not be followed */
} rp_sketch;

/* The most indices that are written out. */
enum { RP_MOST_LISTED_VALUES = 2048 };
/* Further integers are constants. */
enum { RP_MOST_SKETCHED_SIZES = 200 };

/* sketch.c */
rp_sketch rp_sketch_of(rp_arena *arena, const rp_instance *instance);
/* Whether the kernel, or what it reaches, has one of these names. */
bool rp_sketch_mentions(const rp_sketch *sketch, const char *names);

/* parameters.c: gives the kernel's parameters their values, in the walk and in the sketch. */
void rp_sketch_parameters(rp_sketch *sketch);
rp_polynomial rp_sketch_add_size(rp_sketch *sketch, const char *name, int64_t value,
                                 const char *about);
void rp_sketch_add_buffer(rp_sketch *sketch, rp_memory *memory, bool is_variable, bool is_const);
rp_type rp_sketch_element_type(const rp_memory *memory);
/* How many elements of that type are reached; unknown if none is. */
rp_polynomial rp_sketch_element_count(const rp_sketch *sketch, const rp_memory *memory);

/* text.c: RP_INVALID if it has no buffer. */
rp_error *rp_sketch_print(FILE *out, const rp_sketch *sketch, const char *source,
                          rp_strings options);

#endif
