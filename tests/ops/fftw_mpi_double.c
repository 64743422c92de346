/* A test double of FFTW's MPI library in single precision. It passes every call on to the real one,
 * and on rank DOUBLE_RANK adds the fault that DOUBLE_FAULT names to transforms whose first length
 * is DOUBLE_LENGTH. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *planner(int rank, const ptrdiff_t *lengths, ptrdiff_t batch, ptrdiff_t in_block,
                      ptrdiff_t out_block, float *in, float *out, uintptr_t group, int sign,
                      unsigned flags);
planner fftwf_mpi_plan_many_dft;
void fftwf_execute(void *plan);

static float *input, *output;
static ptrdiff_t length;

static bool is_set_to(const char *variable, const char *value)
{
    const char *actual = getenv(variable);
    return actual && value && !strcmp(actual, value);
}

static bool is_planted(const char *fault)
{
    char text[32];
    snprintf(text, sizeof text, "%td", length);
    return is_set_to("DOUBLE_FAULT", fault) && is_set_to("DOUBLE_LENGTH", text) &&
           is_set_to("DOUBLE_RANK", getenv("OMPI_COMM_WORLD_RANK"));
}

void *fftwf_mpi_plan_many_dft(int rank, const ptrdiff_t *lengths, ptrdiff_t batch,
                              ptrdiff_t in_block, ptrdiff_t out_block, float *in, float *out,
                              uintptr_t group, int sign, unsigned flags)
{
    planner *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    input = in;
    output = out;
    length = *lengths;
    return real(rank, lengths, batch, in_block, out_block, in, out, group, sign, flags);
}

void fftwf_execute(void *plan)
{
    void (*real)(void *);
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    if (is_planted("killed")) raise(SIGKILL);
    if (is_planted("watcher killed")) kill(getppid(), SIGKILL);
    if (is_planted("exits")) _exit(0);
    if (is_planted("frozen")) raise(SIGSTOP);
    while (is_planted("hangs") || is_planted("watcher killed"))
        pause();
    if (is_planted("input") || is_planted("both sides")) input[3] += 1;
    real(plan);
    if (is_planted("output")) output[3] += 1;
    if (is_planted("both sides")) output[3] += 99;
    if (is_planted("before output")) output[-1] = 0;
}
