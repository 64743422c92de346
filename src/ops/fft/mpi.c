#include "ops/fft/mpi.h"

#include "base/loaded.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

enum { MPICH_WORLD = 0x44000000, MPICH_LONGEST_VERSION = 8192 };

static struct {
    int (*init)(int *, char ***);
    int (*finalize)(void);
    int (*version)(char *, int *);
    int (*size)(rp_mpi_group, int *);
    int (*rank)(rp_mpi_group, int *);
    int (*split)(rp_mpi_group, int, int, rp_mpi_group *);
    int (*barrier)(rp_mpi_group);
    rp_mpi_group world; /* 0 until it has started */
    const char *path;
    rp_library unlinked;
} mpi;

bool rp_mpi_is_loaded_by(const rp_library *library)
{
    return dlsym(library->handle, "MPI_Init");
}

bool rp_mpi_load_for_all(void)
{
    static const char *const sonames[] = {"libmpi.so.12", "libmpich.so.12", "libmpi.so.40"};
    size_t first = getenv("OMPI_COMM_WORLD_RANK") ? RP_COUNT(sonames) - 1 : 0;
    for (size_t i = first; i < RP_COUNT(sonames) && !mpi.unlinked.handle; i++)
        mpi.unlinked = (rp_library){dlopen(sonames[i], RTLD_NOW | RTLD_GLOBAL), sonames[i]};
    return mpi.unlinked.handle;
}

static rp_error *start(const rp_library *library)
{
    if (mpi.unlinked.handle) library = &mpi.unlinked;
    RP_TRY(rp_library_bind(library, "MPI_Init", &mpi.init));
    RP_TRY(rp_library_bind(library, "MPI_Finalize", &mpi.finalize));
    RP_TRY(rp_library_bind(library, "MPI_Get_library_version", &mpi.version));
    RP_TRY(rp_library_bind(library, "MPI_Comm_size", &mpi.size));
    RP_TRY(rp_library_bind(library, "MPI_Comm_rank", &mpi.rank));
    RP_TRY(rp_library_bind(library, "MPI_Comm_split", &mpi.split));
    RP_TRY(rp_library_bind(library, "MPI_Barrier", &mpi.barrier));
    mpi.path = rp_loaded_file_at(dlsym(library->handle, "MPI_Init"));
    mpi.init(NULL, NULL);
    void *open_mpi_world = dlsym(library->handle, "ompi_mpi_comm_world");
    mpi.world = open_mpi_world ? (rp_mpi_group)open_mpi_world : MPICH_WORLD;
    return NULL;
}

rp_error *rp_mpi_start(rp_op_call *call, const rp_library *library, rp_rank place)
{
    if (!mpi.world) RP_TRY(start(library));
    int size = 0, rank = 0, length;
    mpi.size(mpi.world, &size);
    mpi.rank(mpi.world, &rank);
    if ((size_t)size != place.count || (size_t)rank != place.index)
        return rp_fail(
            RP_FAILED,
            "the launcher is not one for %s, in which this is rank %d of %d, and not %zu of %zu",
            mpi.path, rank, size, place.index, place.count);
    char version[MPICH_LONGEST_VERSION + 1] = {0};
    mpi.version(version, &length);
    RP_SCRATCH(scratch);
    rp_strings words = rp_split(scratch, rp_copy(scratch, version, strcspn(version, ",\n")), " \t");
    rp_op_note_library(call, "MPI library", mpi.path, rp_join(scratch, words, " "));
    return NULL;
}

void rp_mpi_finish(void)
{
    if (mpi.world) mpi.finalize();
}

rp_mpi_group rp_mpi_join(bool takes_part, uint64_t position)
{
    rp_mpi_group group = 0;
    mpi.split(mpi.world, takes_part, (int)position, &group);
    return group;
}

void rp_mpi_meet(rp_mpi_group group)
{
    mpi.barrier(group);
}

bool rp_mpi_is_running_here(void)
{
    void *frames[128];
    for (int i = backtrace(frames, RP_COUNT(frames)); mpi.path && i--;)
        if (rp_same_text(rp_loaded_file_at(frames[i]), mpi.path)) return true;
    return false;
}
