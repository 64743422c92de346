/* Errors carry their cause. NULL is success; each layer adds what it was doing. */
#ifndef RP_BASE_ERROR_H
#define RP_BASE_ERROR_H

#define RP_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* The code decides the verdict that a user sees. */
typedef enum {
    RP_INVALID = 1, /* bad input: a program, an archive or an option */
    RP_FAILED,      /* a system or driver call failed */
    RP_COMPILE,     /* a kernel's source does not compile */
    RP_FAULT,       /* the kernel or the device crashed */
    RP_STUCK,       /* the kernel can never finish */
    RP_VIOLATION,   /* the kernel broke a rule of the language, such as a buffer's bounds */
    RP_DECLINED,    /* this target cannot run it, and nothing is wrong with it */
    RP_UNSUPPORTED, /* the same, because a library or a driver lacks something */
    RP_NO_MEMORY,   /* the same, for lack of memory, which other cases may be holding */
    RP_ABSENT,      /* no such device here */
} rp_code;

typedef struct {
    rp_code code;
    char *text;
} rp_error;

__attribute__((returns_nonnull)) rp_error *rp_fail(rp_code code, const char *format, ...)
    RP_PRINTF(2);

/* As rp_fail, followed by ": " and the text of errno. */
__attribute__((returns_nonnull)) rp_error *rp_fail_errno(rp_code code, const char *format, ...)
    RP_PRINTF(2);

#ifdef __clang_analyzer__
/* The analyser of clang 14 ignores returns_nonnull, and would follow failures as successes. */
static inline rp_error *rp_never_null(rp_error *error)
{
    if (!error) __builtin_unreachable();
    return error;
}
#define rp_fail(...) rp_never_null(rp_fail(__VA_ARGS__))
#define rp_fail_errno(...) rp_never_null(rp_fail_errno(__VA_ARGS__))
#endif

/* Puts "context: " before the text. */
void rp_error_prefix(rp_error *error, const char *format, ...) RP_PRINTF(2);

/* rp_error_prefix as an expression: NULL in, NULL out. Inline so that analysers see that. */
#define rp_wrap(cause, ...)                                                                        \
    __extension__({                                                                                \
        rp_error *wrapped_ = (cause);                                                              \
        if (wrapped_) rp_error_prefix(wrapped_, __VA_ARGS__);                                      \
        wrapped_;                                                                                  \
    })

/* The first that is not NULL; the other is freed. For clean-up that can fail too. */
rp_error *rp_error_first(rp_error *first, rp_error *second);

void rp_error_free(rp_error *error);

#define RP_TRY(call)                                                                               \
    do {                                                                                           \
        rp_error *failure_ = (call);                                                               \
        if (failure_) return failure_;                                                             \
    } while (0)

#endif
