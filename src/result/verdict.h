/* What a case, or one of its outputs, comes to. docs/verdicts.md says what each means. */
#ifndef RP_RESULT_VERDICT_H
#define RP_RESULT_VERDICT_H

#include <stdbool.h>

/* Best first: a worse verdict replaces a better one, and the two functions below go by the order.
 */
typedef enum {
    RP_VERDICT_IDENTICAL,
    RP_VERDICT_CLOSE,
    RP_VERDICT_DRIFT,
    RP_VERDICT_UNCHECKED,
    RP_VERDICT_SKIPPED,
    RP_VERDICT_SLOWER,
    RP_VERDICT_UNSTABLE,
    RP_VERDICT_MISMATCH,
    RP_VERDICT_ERROR,
    RP_VERDICT_HANG,
    RP_VERDICT_CRASH,
    RP_VERDICT_INVALID,
    RP_VERDICT_COUNT
} rp_verdict;

static const char *const RP_VERDICT_NAMES[RP_VERDICT_COUNT] = {
    "identical", "close",    "drift", "unchecked", "skipped", "slower",
    "unstable",  "mismatch", "error", "hang",      "crash",   "invalid"};

static inline const char *rp_verdict_name(rp_verdict verdict)
{
    return RP_VERDICT_NAMES[verdict];
}

static inline bool rp_verdict_passes(rp_verdict verdict)
{
    return verdict <= RP_VERDICT_DRIFT;
}

static inline bool rp_verdict_fails(rp_verdict verdict)
{
    return verdict > RP_VERDICT_SKIPPED;
}

#endif
