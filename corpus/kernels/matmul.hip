#include <hip/hip_runtime.h>

// c = a b, with a of m x k and b of k x n, through square tiles in shared memory.
template <class T, int Tile>
__global__ void matmul(const T *a, const T *b, T *c, int m, int n, int k)
{
    __shared__ T a_tile[Tile][Tile], b_tile[Tile][Tile];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
    T sum = 0;
    for (int start = 0; start < k; start += Tile) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < Tile; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
