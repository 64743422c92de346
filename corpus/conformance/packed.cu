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
