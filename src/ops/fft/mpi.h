/* The MPI that a library has loaded, in a rank: Open MPI, or one with the binary interface of
 * MPICH. Its errors end the process, as they do by default. */
#ifndef RP_OPS_FFT_MPI_H
#define RP_OPS_FFT_MPI_H

#include "base/rank.h"
#include "ops/device.h"

/* An MPI_Comm: a pointer in Open MPI, and in MPICH an int, which is the low half of this. */
typedef uintptr_t rp_mpi_group;

bool rp_mpi_is_loaded_by(const rp_library *library);

/* For a library that needs MPI and was not linked with it, as FFTW's own build leaves it: loads the
 * one that fits the launcher. False if there is none. */
bool rp_mpi_load_for_all(void);

/* The first call starts MPI, and checks that it gives this process the place that the launcher did.
 * Each adds it to the case's stack. */
rp_error *rp_mpi_start(rp_op_call *call, const rp_library *library, rp_rank place);
/* Does nothing if it has not started. */
void rp_mpi_finish(void);

/* All ranks call this. Those that take part get a group of their own, in the order of `position`.
 */
rp_mpi_group rp_mpi_join(bool takes_part, uint64_t position);
/* Waits for all of the group. */
void rp_mpi_meet(rp_mpi_group group);

/* Whether this thread is inside a call of MPI. It is for a signal's handler, in a process that is
 * about to be ended, and must have been called once before. */
bool rp_mpi_is_running_here(void);

#endif
