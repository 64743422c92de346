/* Following a kernel's code once for all its threads, to see how far into each buffer it reaches.
 * It reads C++ loosely, and passes over what it cannot follow: all that it finds is a guess. */
#ifndef RP_WORKFLOW_INIT_WALK_H
#define RP_WORKFLOW_INIT_WALK_H

#include "target/source/heads.h"
#include "workflow/init/polynomial.h"

typedef struct rp_binding rp_binding;
typedef RP_LIST(rp_binding *) rp_bindings;

typedef struct rp_c_type rp_c_type;
struct rp_c_type {
    enum { RP_C_OTHER, RP_C_NUMBER, RP_C_VECTOR, RP_C_STRUCT, RP_C_POINTER, RP_C_ARRAY } kind;
    bool is_const;
    rp_type number;           /* of a number or a vector */
    const rp_c_type *element; /* of a pointer or an array */
    size_t length;            /* of an array; 0 if it is not known */
    size_t size, alignment;   /* likewise */
    rp_bindings members;      /* of a vector or a struct */
    const char *spelling;     /* of a built-in type; or an enumeration's first name */
    bool is_enumeration;
};

/* A buffer, a device variable, dynamic shared memory, or an array that the kernel declares. */
typedef struct {
    const char *name;
    const rp_c_type *element; /* as it is declared, or else first cast */
    size_t own_size;          /* in bytes, if the source gives it one */
    rp_polynomial extent;     /* the bytes that are reached */
    rp_polynomial values;     /* how many different ones it holds, if they are integers */
    bool is_read, is_written, is_updated; /* the last, by atomics */
    bool is_filled;                       /* a store reaches every element of the extent */
    bool is_lost;                         /* some use of it could not be followed */
    bool indexes, scatters;               /* its values are indices; those of a store */
    bool divides;                         /* they are divisors */
    int64_t most_values;                  /* that fit the array that they index; or 0 */
} rp_memory;

/* value <= most */
typedef struct {
    rp_polynomial value, most;
    bool is_work;        /* nothing that varies went into `most` */
    rp_factor *stand_in; /* for the value in an index; NULL if that does not vary */
} rp_upper_bound;
typedef struct {
    RP_LIST(rp_upper_bound) bounds;
    bool is_all; /* the bounds are the whole of the condition */
} rp_condition;

typedef struct {
    const rp_c_type *type; /* may be NULL */
    bool is_type;
    bool is_element;      /* it is what lies at its offset in `memory`, and not a pointer to that */
    rp_polynomial number; /* or the offset in `memory`, in bytes */
    rp_memory *memory;
    rp_bindings members;
    rp_binding *variable;           /* that it is the value of; or NULL */
    const rp_word *function;        /* a name that means nothing else */
    rp_span arguments;              /* that name's template arguments */
    rp_condition if_true, if_false; /* of a comparison */
} rp_value;

struct rp_binding {
    const char *name;
    rp_value value;
    bool is_static;
    bool was_replaced; /* otherwise than by adding to it */
};

/* A parameter that is an integer, and no constant. */
typedef struct {
    rp_factor *factor;
    bool is_raised;      /* to hold what an index adds to a multiple of it */
    int64_t needed;      /* for that, if it is more than it has */
    rp_polynomial equal; /* what it was raised to, in other sizes; or unknown */
} rp_size_parameter;

/* What the code says of one axis of the launch. */
typedef struct {
    rp_factor *thread, *block; /* the indices */
    bool uses_thread, uses_block;
    rp_polynomial work;      /* the first bound on a sum with the block's index */
    rp_polynomial per_block; /* what that index is multiplied by there */
    int64_t tile;            /* a count of threads that the code is written for; or 0 */
    int64_t step;            /* a constant that stands where its blockDim would; or 0 */
    bool overruns;           /* an array is too short for the block */
} rp_axis;

typedef struct rp_walk rp_walk;
struct rp_walk {
    const rp_translation *translation;
    const rp_names *globals; /* each name's rp_declarations */
    rp_algebra algebra;
    rp_axis axes[3];
    rp_bindings built_in, scope;
    size_t frame; /* the first binding of the running function */
    rp_memory dynamic_shared;
    RP_LIST(rp_memory *) variables; /* on the device, with no initial value */
    rp_names *known_globals;
    RP_LIST(rp_upper_bound) bounds; /* that hold here */
    unsigned doubts;                /* conditions in force that are more than their bounds */
    unsigned rehearsals;            /* while it only learns what a loop changes */
    double largest_product;         /* of sizes */
    double turns, most_turns;       /* of the loops around */
    rp_value returned;
    bool returns_reference;
    bool has_left;                     /* the last statement was a jump */
    size_t jumps;                      /* so far */
    bool is_skipping;                  /* it only looks for the end of a statement */
    size_t steps_left, depth, nesting; /* the last two, of calls and of syntax */

    /* rp_evaluate and rp_follow, for the files below theirs. */
    rp_value (*evaluate)(rp_walk *walk, rp_span expression);
    void (*follow)(rp_walk *walk, rp_span statements);
};
typedef RP_LIST(const rp_declaration *) rp_declarations;

#define RP_TOKEN(index) rp_token_at(walk->translation, index)

/* memory.c */
typedef enum { RP_LOADS, RP_STORES, RP_UPDATES, RP_ESCAPES } rp_memory_use;
/* Notes a use of what a pointer points to, or of an element. */
void rp_use_memory(rp_walk *walk, rp_value place, rp_memory_use use);
/* An element's value; anything else as it is. */
rp_value rp_load(rp_walk *walk, rp_value value);
/* Until the caller restores `bounds` and `doubts`. */
void rp_assume(rp_walk *walk, rp_condition condition);

/* types.c */
/* NULL unless it is one of the language's or the vendors' numbers or vectors. */
const rp_c_type *rp_built_in_type(rp_walk *walk, const char *name);
const rp_c_type *rp_pointer_to(rp_walk *walk, const rp_c_type *element);
const rp_c_type *rp_array_of(rp_walk *walk, const rp_c_type *element, size_t length);
const rp_c_type *rp_struct_of(rp_walk *walk, rp_bindings members);
/* The one type of all the numbers in it; RP_BYTES if there is none. */
rp_type rp_number_type(const rp_c_type *type);
rp_binding *rp_bind(rp_walk *walk, rp_bindings *bindings, const char *name, rp_value value);
rp_binding *rp_find_binding(rp_bindings bindings, size_t first, const char *name);

/* names.c */
rp_names *rp_index_globals(const rp_translation *translation);
/* What it means outside every function. */
rp_value rp_look_up(rp_walk *walk, const rp_word *word, rp_span arguments);
/* Each reads from span->begin, and moves that on. */
rp_value rp_read_name(rp_walk *walk, rp_span *span);
const rp_c_type *rp_read_specifiers(rp_walk *walk, rp_span *span);
/* Gives the name, or NULL, and adds the pointers and the arrays to the type. */
const char *rp_read_declarator(rp_walk *walk, rp_span *span, const rp_c_type **type);
bool rp_starts_type(rp_walk *walk, rp_span span);
/* The arguments of a class's explicit specialisation; else an empty span. */
rp_span rp_specialised_for(const rp_walk *walk, const rp_declaration *it);
/* A template's argument, which may be either. */
rp_value rp_read_type_or_value(rp_walk *walk, rp_span span);
/* NULL if it has none. */
const char *rp_template_parameter_name(const rp_walk *walk, const rp_head_parameter *parameter);
/* Starts a frame that has a declaration's template parameters. False if it is too deep. */
typedef struct {
    size_t frame, count;
} rp_caller;
bool rp_enter(rp_walk *walk, const rp_declaration *callee, rp_span arguments,
              rp_caller *out_caller);
void rp_leave(rp_walk *walk, rp_caller caller);
/* The value, as a variable of that type has it. */
rp_value rp_convert(rp_walk *walk, rp_value value, const rp_c_type *type);

/* calls.c */
rp_value rp_call_function(rp_walk *walk, rp_value callee, rp_span arguments);
/* As `type(arguments)`. */
rp_value rp_construct(rp_walk *walk, const rp_c_type *type, rp_span arguments);

/* expressions.c */
rp_value rp_evaluate(rp_walk *walk, rp_span expression);

/* statements.c */
void rp_follow(rp_walk *walk, rp_span statements);
rp_walk *rp_walk_new(rp_arena *arena, const rp_translation *translation, const rp_names *globals);
/* Gives the code its threadIdx and the rest. An unknown count of blocks stands for very many. */
void rp_set_launch(rp_walk *walk, const int64_t block[3], const rp_polynomial grid[3]);

#endif
