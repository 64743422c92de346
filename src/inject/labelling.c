#include "inject/labelling.h"

#include "inject/state.h"

static uint64_t add_record(int device, rp_spool_record record, rp_bytes payload)
{
    rp_lock();
    rp_track_add(device, record, payload.data, payload.size);
    uint64_t number = rp_track_of(device)->calls += record.kind == RP_SPOOL_CALL;
    rp_unlock_without_writing();
    return number;
}

uint64_t rp_label_of(const rp_work *work)
{
    return rp_labels() ? rp_labels()->current(add_record, work->device, work->call) : 0;
}

void rp_labels_cut(void)
{
    if (rp_labels()) rp_labels()->cut();
}

void rp_label_steps(const rp_work *work, const rp_stream_op *op)
{
    rp_spool_record record = {RP_SPOOL_IN_CALL, .from.index = op ? work->label : 0};
    if (op && op->label) {
        record.size = op->label;
        record.to = (rp_spool_place){work->graph_launch, work->graph_was_changed};
    }
    rp_lock();
    rp_track *track = rp_track_of(work->device);
    bool is_in_call = record.size || record.from.index;
    if (is_in_call || track->is_in_call) rp_track_add(work->device, record, NULL, 0);
    track->is_in_call = is_in_call;
    rp_unlock_without_writing();
}
