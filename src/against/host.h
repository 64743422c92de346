/* What the two applications read back when they were recorded, and so what their hosts may have
 * done in other ways. */
#ifndef RP_AGAINST_HOST_H
#define RP_AGAINST_HOST_H

#include "against/distance.h"
#include "align/stages.h"
#include "archive/recording.h"

typedef struct {
    double was, is;
} rp_value_change;

typedef struct {
    rp_arena *arena;
    const rp_stages *stages;
    const rp_recording *recordings[RP_SIDES];
    const rp_golden *goldens[RP_SIDES]; /* the subject's may be NULL */
    rp_store *store;

    /* Of the read-backs so far that differ: */
    uint64_t first_step;  /* in the subject; or RP_NONE */
    double largest_error; /* of floats, as a share of their RMS */
    bool saw_flip;        /* one of them is of integers */
    RP_LIST(rp_value_change) changes;
    size_t sorted; /* of those */
} rp_host_view;

/* These take an output of each side. */
bool rp_host_read_same(const rp_host_view *host, const uint64_t outputs[RP_SIDES]);
/* Whether either could differ from run to run. */
bool rp_host_read_varies(const rp_host_view *host, const uint64_t outputs[RP_SIDES]);
/* As these tensors. The distance has no size unless both archives hold the values. */
rp_error *rp_host_measure(const rp_host_view *host, rp_arena *arena,
                          const uint64_t outputs[RP_SIDES], const rp_tensor_pair *tensors,
                          rp_distance *out_distance);

/* A read-back at this step of the subject differs. */
void rp_host_note(rp_host_view *host, uint64_t step, const rp_distance *distance);
/* Whether each element that differs does so as one of those read-backs did. */
bool rp_host_gives_back(rp_host_view *host, const rp_distance *upload);

#endif
