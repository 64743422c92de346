/* A test double of libcuda.so.1: several "GPUs" that are host memory, and can copy but not run a
 * kernel. It shows how work is shared out, and nothing about hardware. Variables set the scene:
 *   DOUBLE_GPUS       how many there are
 *   DOUBLE_FOLDER     for its locks, and its log of "start N", "copy N" and "overlap N"
 *   DOUBLE_BROKEN     the one that does not start
 *   DOUBLE_FLAKY      the one whose copies flip a low bit
 *   DOUBLE_ODD        the one of another model
 *   DOUBLE_LOST       the one that faults, and never starts again
 *   DOUBLE_EXCLUSIVE  each admits one process
 *   DOUBLE_MEMORY     the bytes that each says it has
 *   DOUBLE_CRAMPED    each has memory for one process's buffers, whatever it says
 *   DOUBLE_LEAKY      a copy leaks the heap, and flips a high bit if that is gone already
 *   DOUBLE_GATE       a file; no copy ends until it is gone */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    UNAVAILABLE = 46,
    FAULT = 719,
    COPY_MICROSECONDS = 60000
};

static int current, faulted, leaked, allocations, memory_lock = -1;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : -1;
}

static int open_file(const char *name, int number, int flags)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%d", getenv("DOUBLE_FOLDER"), name, number);
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0600);
}

static void note(const char *what)
{
    int fd = open_file("log", 0, O_CREAT);
    dprintf(fd, "%s %d\n", what, current);
    close(fd);
}

/* -1 if another process has it. */
static int take(const char *name)
{
    int fd = open_file(name, current, O_CREAT);
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) return fd;
    close(fd);
    return -1;
}

int cuDeviceGetCount(int *count)
{
    *count = (int)setting("DOUBLE_GPUS");
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = current = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Test double %s", device == setting("DOUBLE_ODD") ? "B" : "A");
    return 0;
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
    snprintf(address, (size_t)size, "0000:%02x:00.0", device);
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    (void)device;
    *bytes = setting("DOUBLE_MEMORY") > 0 ? (size_t)setting("DOUBLE_MEMORY") : 1 << 30;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &current;
    note("start");
    if (device == setting("DOUBLE_BROKEN") || open_file("lost", device, 0) >= 0) return UNAVAILABLE;
    return getenv("DOUBLE_EXCLUSIVE") && take("context") < 0 ? UNAVAILABLE : 0;
}

int cuDevicePrimaryCtxReset_v2(void)
{
    leaked = 0;
    return allocations ? FAULT : 0;
}

int cuCtxSetLimit(void)
{
    return leaked ? INVALID_VALUE : 0;
}

int cuCtxSynchronize(void)
{
    return faulted ? FAULT : 0;
}

int cuMemAlloc_v2(void **address, size_t size)
{
    if (getenv("DOUBLE_CRAMPED") && !allocations && (memory_lock = take("memory")) < 0)
        return OUT_OF_MEMORY;
    allocations++;
    *address = malloc(size);
    return 0;
}

int cuMemFree_v2(void *address)
{
    free(address);
    if (--allocations == 0 && memory_lock >= 0) close(memory_lock);
    return 0;
}

int cuMemHostAlloc(void **address, size_t size)
{
    *address = malloc(size);
    return 0;
}

int cuMemFreeHost(void *address)
{
    free(address);
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return 0;
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size)
{
    return cuMemcpyHtoD_v2(to, from, size);
}

int cuMemcpyDtoD_v2(uint8_t *to, const void *from, size_t size)
{
    int busy = take("busy");
    note(busy < 0 ? "overlap" : "copy");
    const char *gate = getenv("DOUBLE_GATE");
    do
        usleep(COPY_MICROSECONDS);
    while (gate && access(gate, F_OK) == 0);
    if (busy >= 0) close(busy);
    memcpy(to, from, size);
    if (current == setting("DOUBLE_FLAKY")) to[0] ^= 1;
    if (getenv("DOUBLE_LEAKY") && leaked++) to[3] ^= 0x40;
    if (current == setting("DOUBLE_LOST")) faulted = open_file("lost", current, O_CREAT) >= 0;
    return 0;
}
