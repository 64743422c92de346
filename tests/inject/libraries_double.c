/* Test doubles of RCCL and of XLA's plugin, for the HIP runtime's double. It is built under the
 * name of either. Two ranks exchange their data through files in DOUBLE_PEERS. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT(name, parameters)                                                                   \
    int name parameters;                                                                           \
    int name parameters

enum { MOST = 64 };

/* As the real one does, it has memory of its own, which it shares with its peers. */
typedef struct {
    int rank, exchanges, *buffer;
} communicator;

typedef struct {
    const int *from;
    int *to;
    size_t count;
    communicator *comm;
} reduction;

static reduction grouped[MOST];
static int depth, waiting;

EXPORT(ncclCommInitRank, (communicator * *out, int rank))
{
    hipIpcMemHandle_t handle;
    *out = calloc(1, sizeof **out);
    (*out)->rank = rank;
    return hipMalloc((void **)&(*out)->buffer, MOST * sizeof(int)) ||
           hipIpcGetMemHandle(&handle, (*out)->buffer);
}

EXPORT(ncclCommUserRank, (const communicator *comm, int *out))
{
    *out = comm->rank;
    return 0;
}

EXPORT(ncclCommCount, (const communicator *comm, int *out))
{
    *out = 2;
    return 0;
}

EXPORT(ncclCommDestroy, (communicator * comm))
{
    return hipFree(comm->buffer);
}

static void reduce(reduction it)
{
    char part[4096], own[4096], other[4096];
    const char *folder = getenv("DOUBLE_PEERS");
    int number = it.comm->exchanges++, *theirs = it.comm->buffer;
    snprintf(part, sizeof part, "%s/%d", folder, it.comm->rank);
    snprintf(own, sizeof own, "%s/%d.%d", folder, it.comm->rank, number);
    snprintf(other, sizeof other, "%s/%d.%d", folder, !it.comm->rank, number);
    FILE *file = fopen(part, "w");
    fwrite(it.from, sizeof(int), it.count, file);
    fclose(file);
    rename(part, own);
    while (!(file = fopen(other, "r")))
        usleep(1000);
    if (fread(theirs, sizeof(int), it.count, file) != it.count) abort();
    fclose(file);
    for (size_t i = 0; i < it.count; i++)
        it.to[i] = it.from[i] + theirs[i];
}

EXPORT(ncclGroupStart, (void))
{
    depth++;
    return 0;
}

EXPORT(ncclGroupEnd, (void))
{
    for (int i = 0; depth == 1 && i < waiting; i++)
        reduce(grouped[i]);
    if (--depth == 0) waiting = 0;
    return 0;
}

/* It calls its own exported functions, which a preloaded library receives too. */
EXPORT(ncclAllReduce,
       (const int *from, int *to, size_t count, int type, int op, communicator *comm, void *stream))
{
    ncclGroupStart();
    grouped[waiting++] = (reduction){from, to, count, comm};
    return ncclGroupEnd();
}

static void *compile(void (*tune)(void))
{
    tune();
    return NULL;
}

void *GetPjrtApi(void);
void *GetPjrtApi(void)
{
    static struct {
        size_t size, others[24];
        void *(*client_compile)(void (*tune)(void));
    } api = {sizeof api, .client_compile = compile};
    return &api;
}
