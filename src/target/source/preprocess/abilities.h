/* What the vendors' compilers answer to __has_builtin, __has_include and their kin. */
#ifndef RP_TARGET_SOURCE_PREPROCESS_ABILITIES_H
#define RP_TARGET_SOURCE_PREPROCESS_ABILITIES_H

#include <stdbool.h>

/* Those that both nvcc and hipcc have. */
#define RP_ABILITY_TESTS "__has_include __has_builtin __has_attribute __has_cpp_attribute"

/* The value of test(subject), or NULL where it depends on the release or on what is installed. */
const char *rp_known_ability(const char *test, const char *subject, bool for_amd);

#endif
