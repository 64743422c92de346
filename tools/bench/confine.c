/* Times a confined process that does nothing, beside a plain fork. */
#include "worker/confine.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 500 };

static void do_nothing(void *context)
{
    (void)context;
}

int main(void)
{
    double plain = INFINITY, confined = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        int status = 0;
        double start = rp_now();
        pid_t child = fork();
        if (child == 0) _exit(0);
        if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
        double middle = rp_now();
        rp_error *error = rp_confine(&(rp_confined_task){.run = do_nothing}, &status);
        if (error) fprintf(stderr, "%s\n", error->text);
        if (error || status) return 1;
        plain = fmin(plain, middle - start);
        confined = fmin(confined, rp_now() - middle);
    }
    printf("a confined process: %.3f ms, %.1f times a plain fork's %.3f ms\n", confined * 1e3,
           confined / plain, plain * 1e3);
    return 0;
}
