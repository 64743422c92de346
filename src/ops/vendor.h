/* Calling a library that HIP and CUDA both have, through a table from ops/vendor_symbols.h. */
#ifndef RP_OPS_VENDOR_H
#define RP_OPS_VENDOR_H

#include "ops/device.h"
#include "ops/vendor_symbols.h"

typedef struct {
    const char *name;
    int value[2];
} rp_vendor_status;

/* Each pair is indexed by rp_vendor. */
typedef struct {
    const char *role;
    const char *sonames[2];
    const char *back_end[2];          /* the start of the name of a library that it loads */
    const char *second_back_end[2];   /* and of one that the back end may hand work to */
    const char *get_property[2];      /* the call that gives its version; may be NULL */
    const rp_vendor_status *statuses; /* ends with an entry that has no name */
} rp_vendor_library;

/* Every field of a table of calls has this layout. */
typedef struct {
    void (*function)(void);
    const char *names[2];
} rp_vendor_symbol;

// NOLINTBEGIN(bugprone-macro-parentheses): declarators
#define RP_VENDOR_FIELD(field, hip, cuda, parameters)                                              \
    union {                                                                                        \
        rp_vendor_symbol symbol;                                                                   \
        int(*call) parameters;                                                                     \
    } field;
#define RP_VENDOR_NAMES(field, hip, cuda, parameters) .field.symbol.names = {#hip, #cuda},
// NOLINTEND(bugprone-macro-parentheses)
#define RP_VENDOR_STATUS(name, hip, cuda) {#name, {hip, cuda}},

/* In `prepare`. Loads the library, and binds a struct of RP_VENDOR_FIELDs. The first `required`
 * bytes of them must exist, and later ones stay NULL if they do not, as do those named `none`. */
rp_error *rp_vendor_open(rp_op_call *call, const rp_vendor_library *library, void *table,
                         size_t required, size_t size);

/* NULL for 0. ALLOC_FAILED is RP_NO_MEMORY. */
rp_error *rp_vendor_error(const rp_op_call *call, const rp_vendor_library *library,
                          const rp_vendor_symbol *symbol, int status);

#define RP_VENDOR_CALL(op_call, library, field, ...)                                               \
    rp_vendor_error(op_call, library, &(field).symbol, (field).call(__VA_ARGS__))

/* hipDataType, or cudaDataType, of a floating-point type of 16 bits or more. */
int rp_vendor_type(rp_type type);

#endif
