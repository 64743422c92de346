#include <hip/hip_runtime.h>

#include "rows.h"

typedef unsigned long long u64;

__global__ void bits(const unsigned *words, unsigned *narrow, u64 *wide)
{
    const unsigned a = __ldg(words + column() / 12), b = second_of_pair(words, 12);
    const u64 ab = u64(a) << 32 | b, ba = u64(b) << 32 | a;
    const double joined = __hiloint2double(a, b);
    Rows<unsigned>{narrow} << __popc(a) << __popcll(ab) << __clz(a) << __clzll(ab) << __ffs(int(a))
                           << __ffsll((long long)ab) << __brev(a) << __mulhi(a, b) << __umulhi(a, b)
                           << __mul24(a, b) << __umul24(a, b) << __usad(a, b, 5)
                           << __byte_perm(a, b, b & 0x7777) << __funnelshift_l(a, b, b)
                           << __funnelshift_r(a, b, b) << __funnelshift_lc(a, b, b & 63)
                           << __funnelshift_rc(a, b, b & 63) << __double2hiint(joined)
                           << __double2loint(joined)
                           << __float_as_uint(2 * __uint_as_float(a & 0xbfffffff));
    Rows<u64>{wide} << __brevll(ab) << __mul64hi(ab, ba) << __umul64hi(ab, ba)
                    << __double_as_longlong(joined);
}
