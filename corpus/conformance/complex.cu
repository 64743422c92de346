#include <cuComplex.h>
#include <math_constants.h>

#include "rows.h"

__global__ void arithmetic(const cuComplex *in, cuComplex *table)
{
    const cuComplex a = in[column()], b = in[column() ^ 1];
    const cuDoubleComplex square = cuCmul(cuComplexFloatToDouble(a), cuComplexFloatToDouble(a));
    Rows<cuComplex>{table} << cuCaddf(a, b) << cuCsubf(a, cuConjf(b)) << cuCmulf(a, b)
                           << cuCdivf(a, b) << cuCfmaf(a, b, a) << cuComplexDoubleToFloat(square)
                           << make_cuComplex(cuCabsf(a), cuCimagf(a) * CUDART_PI_F);
}
