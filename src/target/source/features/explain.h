/* Tells the errors of a compiler that come from what reprise lacks from the user's own mistakes. */
#ifndef RP_TARGET_SOURCE_FEATURES_EXPLAIN_H
#define RP_TARGET_SOURCE_FEATURES_EXPLAIN_H

#include "base/error.h"

/* With the number of a reason, it starts the names of what stands in for refused code. */
#define RP_STAND_IN "rp_refusal_"
/* Starts a line with the number of a reason, and a name whose definition was taken out for it. */
#define RP_LOST_MARK "// rp_lost: "

/* Turns the error of compiling `text` into a refusal, if it is about code that was taken out of
 * that, or about a part that reprise's version of a type lacks. */
rp_error *rp_explain_refusal(rp_error *error, const char *text);

#endif
