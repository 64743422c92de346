/* What the vendors' compilers answer to __has_builtin, __has_include and their kin. */
#include "target/source/preprocess/macro.h"

#include "base/text.h"

enum { NVIDIA = 1, AMD = 2, BOTH = NVIDIA | AMD };

static const struct {
    const char *tests, *subjects;
    unsigned platforms;
    const char *value;
} ABILITIES[] = {
    {"__has_builtin",
     "__builtin_expect __builtin_unreachable __builtin_assume_aligned __builtin_memcpy "
     "__builtin_memset",
     BOTH, "1"},
    {"__has_builtin", "__builtin_amdgcn_*", NVIDIA, "0"},
    {"__has_builtin", "__nvvm_*", AMD, "0"},
    {"__has_attribute",
     "aligned always_inline const deprecated may_alias noinline noreturn packed pure unused used",
     BOTH, "1"},
    {"__has_cpp_attribute", "fallthrough maybe_unused", BOTH, "201603"},
    {"__has_cpp_attribute", "nodiscard", BOTH, "201907"},
    {"__has_feature", "*_sanitizer", BOTH, "0"},
    {"__has_include*", "cub/cub.cuh cub/block/* cub/warp/*", NVIDIA, "1"},
    {"__has_include*", "intrin.h windows.h Windows.h", BOTH, "0"},
};

const char *rp_known_ability(const char *test, const char *subject, bool for_amd)
{
    for (size_t i = 0; i < RP_COUNT(ABILITIES); i++)
        if (ABILITIES[i].platforms & (for_amd ? AMD : NVIDIA) &&
            rp_is_listed(test, ABILITIES[i].tests) && rp_is_listed(subject, ABILITIES[i].subjects))
            return ABILITIES[i].value;
    return NULL;
}
