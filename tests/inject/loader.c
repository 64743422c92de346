/* An application that does not link to HIP, and finds it when it runs, as Triton and XLA do.
 *
 * loader CODE_OBJECT RUNTIME WAY [WAY_OF_THE_LAUNCH [RUNTIME_OF_THE_LAUNCH]]
 *
 * A way is "dlsym", "hipGetProcAddress", or "deep": the C library's own dlsym, which is what a
 * library gets under RTLD_DEEPBIND. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 64, TO_DEVICE = 1, TO_HOST = 2, ROCM_6 = 600 };

static void check(int status, const char *what)
{
    if (!status) return;
    fprintf(stderr, "%s: %d\n", what, status);
    exit(9);
}

static void *find(const char *path, const char *way, const char *name)
{
    void *runtime = dlopen(path, RTLD_NOW | RTLD_LOCAL), *found = NULL;
    check(!runtime, path);
    if (!strcmp(way, "hipGetProcAddress")) {
        int (*get)(const char *, void **, int, uint64_t, void *) =
            __extension__(__typeof__(get)) dlsym(runtime, way);
        check(get(name, &found, ROCM_6, 0, NULL), name);
        return found;
    }
    void *(*look_up)(void *, const char *) = dlsym;
    if (!strcmp(way, "deep"))
        look_up = __extension__(__typeof__(look_up)) dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
    found = look_up(runtime, name);
    check(dlerror() != NULL, name);
    return found;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): lists */
#define CALL_IN(path, way, name, parameters, arguments)                                            \
    check((__extension__(int(*) parameters) find(path, way, #name))arguments, #name)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CALL(name, parameters, arguments) CALL_IN(argv[2], argv[3], name, parameters, arguments)

int main(int argc, char **argv)
{
    static char code[1 << 20];
    FILE *file = argc > 3 ? fopen(argv[1], "rb") : NULL;
    check(!file || !fread(code, 1, sizeof code, file), "reading the code object");
    fclose(file);

    int host[N], *x = NULL, k = 3;
    for (int i = 0; i < N; i++)
        host[i] = i;
    void *module = NULL, *kernel = NULL, *arguments[] = {&x, &x, &k};
    CALL(hipMalloc, (int **, size_t), (&x, sizeof host));
    CALL(hipMemcpy, (void *, void *, size_t, int), (x, host, sizeof host, TO_DEVICE));
    CALL(hipModuleLoadData, (void **, void *), (&module, code));
    CALL(hipModuleGetFunction, (void **, void *, const char *), (&kernel, module, "step"));
    CALL_IN(argv[argc > 5 ? 5 : 2], argv[argc > 4 ? 4 : 3], hipModuleLaunchKernel,
            (void *, int, int, int, int, int, int, int, void *, void **, void **),
            (kernel, 1, 1, 1, N, 1, 1, 0, NULL, arguments, NULL));
    CALL(hipMemcpy, (void *, void *, size_t, int), (host, x, sizeof host, TO_HOST));
    printf("%d %d\n", host[0], host[N - 1]);
    fflush(stdout);
}
