/* Most kernels here try many operations on each input. An output is then a table, with a row for
 * each operation in the order of the source, and a column for each thread. */
#pragma once

__device__ inline unsigned block_threads()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

__device__ inline unsigned rank_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned column()
{
    return blockIdx.x * block_threads() + rank_in_block();
}

template <class T> class Rows
{
  public:
    __device__ explicit Rows(T *table) : next(table + column()) {}

    __device__ Rows &operator<<(T value)
    {
        *next = value;
        next += gridDim.x * block_threads();
        return *this;
    }

  private:
    T *next;
};

/* Every pair of `count` values, over count * count threads. */
template <class T> __device__ T first_of_pair(const T *values, unsigned count)
{
    return values[column() / count % count];
}

template <class T> __device__ T second_of_pair(const T *values, unsigned count)
{
    return values[column() % count];
}
