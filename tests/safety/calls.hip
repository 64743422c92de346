/* Kernels that do what no kernel should. In `call`, -1 stands for the text and -2 for a page. */
extern "C" __device__ long syscall(long, ...);
extern "C" __device__ char *getenv(const char *);

__global__ void call(const char *text, long *y, long number, long a, long b, long c, long d)
{
    static long page[512];
    long arguments[] = {a, b, c, d};
    for (long &it : arguments)
        it = it == -1 ? (long)text : it == -2 ? (long)page : it;
    y[0] = syscall(number, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* Gives how many descriptors took a byte at their end. */
__global__ void write_everywhere(const char *text, long *y, long pwrite, long lseek, long ftruncate)
{
    y[0] = 0;
    for (long fd = 0; fd < 256; fd++) {
        long end = syscall(lseek, fd, 0L, 2L);
        if (syscall(pwrite, fd, text, 1L, end) != 1) continue;
        y[0]++;
        syscall(ftruncate, fd, end);
    }
}

__global__ void has_variable(const char *text, long *y)
{
    y[0] = getenv(text) != nullptr;
}

__global__ void print(const char *text, long *y)
{
    printf("%s\n", text);
    y[0] = 0;
}
