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
    uint64_t count, first_step; /* in the subject; or RP_NONE */
    double largest_error;       /* of floats, as a share of their RMS */
    RP_LIST(rp_value_change) changes;
} rp_host_view;

/* These are for a pair of read-backs. */
bool rp_host_read_same(const rp_host_view *host, const rp_stage *stage);
/* Whether either side's could differ from run to run. */
bool rp_host_read_varies(const rp_host_view *host, const rp_stage *stage);
/* Notes one that differs, and measures it if both archives hold its values. */
rp_error *rp_host_note_read(rp_host_view *host, rp_arena *arena, const rp_stage *stage,
                            rp_distance *out_distance);

/* Whether each element that differs does so as one of those read-backs did. */
bool rp_host_gives_back(rp_host_view *host, const rp_distance *upload);

typedef enum { RP_SAME_READS, RP_OTHER_VALUES, RP_OTHER_READS } rp_inner_reads;
/* Of the read-backs inside a stage's calls, from which the host may take a size. */
rp_inner_reads rp_host_inner_reads(const rp_host_view *host, const rp_stage *stage);

#endif
