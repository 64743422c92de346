// An application that calls hipBLAS: products in two types, a vector product and a dot product.
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                                                \
    if (int status = (call)) exit((fprintf(stderr, "%s: %d\n", #call, status), 9))

enum { N = 48 };

// Small whole numbers, whose products are exact in any order.
template <class T> static T *uploaded(int period)
{
    std::vector<T> values(N * N);
    for (size_t i = 0; i < values.size(); i++)
        values[i] = T(i % period) - 2;
    T *on_device;
    CHECK(hipMalloc(&on_device, values.size() * sizeof(T)));
    CHECK(hipMemcpy(on_device, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return on_device;
}

template <class T> static void show_sum(const T *on_device, size_t count)
{
    std::vector<T> values(count);
    CHECK(hipMemcpy(values.data(), on_device, count * sizeof(T), hipMemcpyDeviceToHost));
    double sum = 0;
    for (T value : values)
        sum += value;
    printf("%.0f\n", sum);
}

int main()
{
    setlinebuf(stdout);
    hipblasHandle_t blas;
    CHECK(hipblasCreate(&blas));

    float one = 1, zero = 0, dot;
    float *a = uploaded<float>(7), *b = uploaded<float>(11), *c = uploaded<float>(1);
    CHECK(hipblasSgemm(blas, HIPBLAS_OP_N, HIPBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N));
    show_sum(c, N * N);
    CHECK(hipblasSgemv(blas, HIPBLAS_OP_N, N, N, &one, a, N, b, 1, &zero, c, 1));
    show_sum(c, N);
    CHECK(hipblasSdot(blas, N * N, a, 1, b, 1, &dot));
    printf("%.0f\n", dot);

    double wide_one = 1, wide_zero = 0;
    double *x = uploaded<double>(7), *y = uploaded<double>(11), *z = uploaded<double>(1);
    CHECK(hipblasDgemm(blas, HIPBLAS_OP_T, HIPBLAS_OP_N, N, N, N, &wide_one, x, N, y, N, &wide_zero,
                       z, N));
    show_sum(z, N * N);
    CHECK(hipblasDestroy(blas));
}
