// The kernels of networks.py. One thread does all the work, on matrices of f32, bf16 or i64.
struct matrix {
    void *data;
    int bytes, rows, columns, down, across;
};

__device__ float load(matrix it, int row, int column)
{
    int at = row * it.down + column * it.across;
    if (it.bytes == 8) return (float)((long long *)it.data)[at];
    if (it.bytes == 4) return ((float *)it.data)[at];
    return __uint_as_float((unsigned)((unsigned short *)it.data)[at] << 16);
}

__device__ void store(matrix it, int row, int column, float value)
{
    int at = row * it.down + column * it.across;
    unsigned bits = __float_as_uint(value);
    if (it.bytes == 8) ((long long *)it.data)[at] = (long long)value;
    if (it.bytes == 4) ((float *)it.data)[at] = value;
    if (it.bytes == 2) ((unsigned short *)it.data)[at] = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

__device__ float dot(matrix a, matrix b, int row, int column, int first, int step, int count,
                     unsigned kept = ~0U)
{
    float sum = 0;
    for (int k = first; count--; k += step)
        sum += __uint_as_float(__float_as_uint(load(a, row, k)) & kept) * load(b, k, column);
    return sum;
}

__device__ int largest(matrix a, int row, bool last_of_equals)
{
    int best = 0;
    for (int k = 1; k < a.columns; k++)
        if (load(a, row, k) > load(a, row, best) ||
            (last_of_equals && load(a, row, k) == load(a, row, best)))
            best = k;
    return best;
}

// `x` is a number from the host, and `left` counts the elements from this one on.
#define KERNEL(name, condition, value)                                                             \
    __global__ void name(matrix out, matrix a, matrix b, float x)                                  \
    {                                                                                              \
        for (int i = 0, left = out.rows * out.columns; i < out.rows; i++)                          \
            for (int j = 0; j < out.columns; j++, left--)                                          \
                if (condition) store(out, i, j, value);                                            \
    }

KERNEL(product, true, dot(a, b, i, j, 0, 1, a.columns))
KERNEL(product_backwards, true, dot(a, b, i, j, a.columns - 1, -1, a.columns))
KERNEL(product_tf32, true, dot(a, b, i, j, 0, 1, a.columns, ~0x1fffU))
KERNEL(product_short, true, dot(a, b, i, j, 0, 1, a.columns - 8))
KERNEL(add, true, load(a, i, j) + load(b, i, j))
KERNEL(subtract, true, load(a, i, j) - load(b, i, j))
KERNEL(scale, true, load(a, i, j) * x)
KERNEL(scale_large, true, load(a, i, j) * x * 1.02f)
KERNEL(scale_short, left > 8, load(a, i, j) * x)
KERNEL(scale_to_nan, true, left == 5 ? __uint_as_float(~0U) : load(a, i, j) * x)
KERNEL(scale_first_row, i == 0, load(a, i, j) * x)
KERNEL(scale_fussily, true, load(a, i, j) == 3 ? 3 * x : *(volatile float *)b.data)
KERNEL(fold, true, fmodf(load(a, i, j) * 1e5f, 1))
KERNEL(relu, true, fmaxf(load(a, i, j), 0))
KERNEL(mask, true, j > i + (int)x ? -INFINITY : 0)
KERNEL(mask_finite, true, j > i + (int)x ? -3.4028234e38f : 0)
KERNEL(root, true, sqrtf(load(a, i, j)))
KERNEL(greater, true, load(a, i, j) > load(b, i, j))
KERNEL(at_least, true, load(a, i, j) >= load(b, i, j))
KERNEL(argmax_or_zero, true, largest(a, i, false) == largest(a, i, true) ? largest(a, i, false) : 0)
KERNEL(argmax, true, largest(a, i, false))
KERNEL(argmax_last, true, largest(a, i, true))
KERNEL(rows, true, load(a, (int)load(b, i, 0), j))
KERNEL(philox_dropout, true, (left * 2654435761U * (unsigned)x >> 20) % 4 ? load(a, i, j) : 0)
KERNEL(philox_dropout_large, true,
       (left * 2654435761U * (unsigned)x >> 20) % 4 ? 2 * load(a, i, j) : 0)
