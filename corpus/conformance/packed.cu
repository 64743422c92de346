#include "rows.h"

#define ONE(name) name##2(a) << name##4(a)
#define TWO(name) name##2(a, b) << name##4(a, b)
#define EITHER_SIGN(name) TWO(name##s) << TWO(name##u)

__global__ void packed(const unsigned *words, unsigned *table)
{
    const unsigned a = __ldcs(words + column() / 12), b = __ldcg(words + column() % 12);
    const int i = a, j = b;
    Rows<unsigned> rows{table};
    rows << ONE(__vabs) << ONE(__vabsss) << ONE(__vneg) << ONE(__vnegss) << TWO(__vadd)
         << TWO(__vsub) << TWO(__vaddss) << TWO(__vaddus) << TWO(__vsubss) << TWO(__vsubus)
         << TWO(__vhaddu) << TWO(__vcmpeq) << TWO(__vcmpne) << TWO(__vseteq) << TWO(__vsetne);
    rows << EITHER_SIGN(__vavg) << EITHER_SIGN(__vabsdiff) << EITHER_SIGN(__vmin)
         << EITHER_SIGN(__vmax) << EITHER_SIGN(__vsad) << EITHER_SIGN(__vcmplt)
         << EITHER_SIGN(__vcmple) << EITHER_SIGN(__vcmpgt) << EITHER_SIGN(__vcmpge)
         << EITHER_SIGN(__vsetlt) << EITHER_SIGN(__vsetle) << EITHER_SIGN(__vsetgt)
         << EITHER_SIGN(__vsetge);
    rows << __dp4a(i, j, -3) << __dp4a(a, b, 3u) << __dp2a_lo(i, j, -3) << __dp2a_lo(a, b, 3u)
         << __dp2a_hi(i, j, -3) << __dp2a_hi(a, b, 3u) << __hadd(i, j) << __rhadd(i, j)
         << __uhadd(a, b) << __urhadd(a, b) << __sad(i, j, 5) << __byte_perm(a, b, b)
         << __fns(a, b % 32, int(column() % 7) - 3) << min(i, b) << max(a, j);
}

#define EVERY_TYPE(name, ...)                                                                      \
    name##_s32(__VA_ARGS__) << name##_u32(__VA_ARGS__) << name##_s16x2(__VA_ARGS__)                \
                            << name##_u16x2(__VA_ARGS__) << name##_s32_relu(__VA_ARGS__)           \
                            << name##_s16x2_relu(__VA_ARGS__)

__global__ void dynamic_programming(const unsigned *words, unsigned *table)
{
    const unsigned a = first_of_pair(words, 12), b = second_of_pair(words, 12),
                   c = words[column() % 11];
    bool first[6];
    Rows<unsigned> rows{table};
    rows << EVERY_TYPE(__vimin3, a, b, c) << EVERY_TYPE(__vimax3, a, b, c)
         << EVERY_TYPE(__viaddmin, a, b, c) << EVERY_TYPE(__viaddmax, a, b, c)
         << __vimin_s32_relu(a, b) << __vimax_s16x2_relu(a, b);
    rows << __vibmin_s32(a, b, first) << __vibmax_u32(a, b, first + 1)
         << __vibmax_s16x2(a, b, first + 2, first + 3)
         << __vibmin_u16x2(a, b, first + 4, first + 5);
    for (bool was_first : first)
        rows << was_first;
}
