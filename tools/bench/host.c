/* Times the kernels of kernels.hip on `cpu` and `ref` beside plain C loops, on one core and on all.
 * Run it from the repository's root. Every result is compared with the loop's. */
#include "target/host/host.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "tensor/bits.h"

#include <math.h>
#include <sched.h>
#include <string.h>

enum { BLOCK = 256, TILE = 16, ROUNDS = 11 };
enum { SAXPY_SIZE = 1 << 24, REDUCE_SIZE = 1 << 22, SIDE = 512 };

RP_VECTORISED static void plain_saxpy(const float *restrict x, float *restrict y)
{
    for (int i = 0; i < SAXPY_SIZE; i++)
        y[i] = 2 * x[i] + y[i];
}

RP_VECTORISED static void plain_reduce(const float *restrict x, float *restrict sums)
{
    for (size_t block = 0; block < REDUCE_SIZE / BLOCK; block++) {
        float sum = 0;
        for (size_t i = 0; i < BLOCK; i++)
            sum += x[block * BLOCK + i];
        sums[block] = sum;
    }
}

RP_VECTORISED static void plain_multiply(const float *restrict a, float *restrict c)
{
    for (size_t row = 0; row < SIDE; row++)
        for (size_t k = 0; k < SIDE; k++)
            for (size_t column = 0; column < SIDE; column++)
                c[row * SIDE + column] += a[row * SIDE + k] * a[k * SIDE + column];
}

typedef struct {
    const char *title;
    void (*plain)(const float *input, float *output);
    size_t outputs;
    rp_launch launch;
    const char *arguments; /* a: 2.0f, i: the input, o: the output, n: the size */
    int size;
} benchmark;

static const benchmark BENCHMARKS[] = {
    {"saxpy 2^24",
     plain_saxpy,
     SAXPY_SIZE,
     {.kernel = "saxpy", .grid = {SAXPY_SIZE / BLOCK, 1, 1}, .block = {BLOCK, 1, 1}},
     "aion",
     SAXPY_SIZE},
    {"reduction 2^22",
     plain_reduce,
     REDUCE_SIZE / BLOCK,
     {.kernel = "reduce", .grid = {REDUCE_SIZE / BLOCK, 1, 1}, .block = {BLOCK, 1, 1}},
     "ion",
     REDUCE_SIZE},
    {"product 512x512",
     plain_multiply,
     (size_t)SIDE *SIDE,
     {.kernel = "multiply", .grid = {SIDE / TILE, SIDE / TILE, 1}, .block = {TILE, TILE, 1}},
     "iion",
     SIDE},
};

/* On one core this is the time that passes, less what other programs take of it. */
static double processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

typedef struct {
    rp_target *target;
    rp_loaded *loaded;
    float *input, *output;
} device;

static rp_error *allocate(rp_arena *arena, rp_target *target, float **out_floats)
{
    rp_allocation buffer;
    RP_TRY(target->calls->allocate(target, arena, "data", SAXPY_SIZE * sizeof(float), &buffer));
    *out_floats = (float *)buffer.address;
    return NULL;
}

static rp_error *open_device(rp_arena *arena, bool strict, device *out_device)
{
    rp_bytes source;
    RP_TRY(rp_file_read(arena, "tools/bench/kernels.hip", &source));
    rp_module *module = RP_NEW(arena, rp_module, 1);
    rp_unit unit = {module, rp_memory_store_new(arena),
                    rp_split(arena, "saxpy reduce multiply", " "), .wave = 32};
    *RP_PUSH(arena, module->files) =
        (rp_file){.name = "kernels.hip", .blob = rp_memory_store_add(unit.store, source)};

    RP_TRY(rp_host_open(arena, strict, (rp_target_options){0}, &out_device->target));
    rp_target *target = out_device->target;
    target->switches.finds_faults = strict;
    double seconds[3];
    rp_binary binary;
    for (int i = 0; i < 3; i++) {
        target->options.no_cache = i == 1;
        double start = rp_now();
        RP_TRY(target->calls->build(target, arena, &unit, &binary));
        seconds[i] = rp_now() - start;
    }
    printf("%s: compiling takes %.0f ms, and finding it in the cache %.2f ms\n", target->family,
           seconds[1] * 1e3, seconds[2] * 1e3);
    RP_TRY(target->calls->load(target, arena, &unit, &binary, &out_device->loaded));
    RP_TRY(allocate(arena, target, &out_device->input));
    /* Small whole numbers, so that every order of adding gives the same sums. */
    for (int i = 0; i < SAXPY_SIZE; i++)
        out_device->input[i] = (float)(i % 7);
    return allocate(arena, target, &out_device->output);
}

static rp_error *time_kernel(device *on, const benchmark *it, const float *expected, double *best)
{
    RP_SCRATCH(scratch);
    float factor = 2;
    int size = it->size;
    void *values[] = {&factor, &on->input, &on->output, &size}, *arguments[4];
    static const char letters[] = "aion";
    for (size_t i = 0; it->arguments[i]; i++)
        arguments[i] = values[strchr(letters, it->arguments[i]) - letters];
    rp_kernel kernel;
    double seconds;
    memset(on->output, 0, it->outputs * sizeof(float));
    RP_TRY(on->target->calls->find_kernel(on->target, scratch, on->loaded, it->launch.kernel,
                                          &kernel));
    double start = processor_time();
    RP_TRY(on->target->calls->launch(on->target, &kernel, &it->launch, arguments, &seconds));
    *best = fmin(*best, rp_core_count() == 1 ? processor_time() - start : seconds);
    for (size_t i = 0; i < it->outputs; i++)
        if (on->output[i] != expected[i])
            return rp_fail(RP_FAILED, "%s is wrong on %s", it->title, on->target->family);
    return NULL;
}

/* The contestants take turns, so that all meet the same conditions. */
static rp_error *measure(device *cpu, device *ref, const benchmark *it, float *expected)
{
    cpu_set_t all, one;
    sched_getaffinity(0, sizeof all, &all);
    double plain = INFINITY, cpu_one = INFINITY, cpu_all = INFINITY, ref_one = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        memset(expected, 0, it->outputs * sizeof(float));
        double start = processor_time();
        it->plain(cpu->input, expected);
        plain = fmin(plain, processor_time() - start);
        RP_TRY(time_kernel(cpu, it, expected, &cpu_one));
        RP_TRY(time_kernel(ref, it, expected, &ref_one));
        sched_setaffinity(0, sizeof all, &all);
        RP_TRY(time_kernel(cpu, it, expected, &cpu_all));
    }
    printf("%-16s %9.2f %9.2f %9.2f %9.2f %9.2f %9.2f\n", it->title, plain * 1e3, cpu_one * 1e3,
           cpu_one / plain, ref_one * 1e3, ref_one / cpu_one, cpu_all * 1e3);
    return NULL;
}

static rp_error *run(rp_arena *arena)
{
    device cpu, ref;
    float *expected;
    RP_TRY(open_device(arena, false, &cpu));
    RP_TRY(open_device(arena, true, &ref));
    RP_TRY(allocate(arena, cpu.target, &expected));
    printf("%s; milliseconds on one core, the best of %d\n", cpu.target->model, ROUNDS);
    printf("%-16s %9s %9s %9s %9s %9s %3u cores\n", "", "plain C", "cpu", "/ plain", "ref", "/ cpu",
           rp_core_count());
    for (size_t i = 0; i < RP_COUNT(BENCHMARKS); i++)
        RP_TRY(measure(&cpu, &ref, &BENCHMARKS[i], expected));
    return NULL;
}

int main(void)
{
    RP_SCRATCH(arena);
    rp_error *error = run(arena);
    int status = error != NULL;
    if (error) fprintf(stderr, "bench: %s\n", error->text);
    rp_error_free(error);
    return status;
}
