/* The process that loads drivers and kernels, so that the command itself never does. */
#ifndef RP_WORKER_WORKER_H
#define RP_WORKER_WORKER_H

/* Answers requests for one target until the supervisor hangs up. Gives the exit status. */
int rp_worker_main(const char *target_name);

#endif
