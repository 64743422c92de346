#include "exec/loading.h"

#include "base/parallel.h"

/* Chunks that travel together. */
typedef struct {
    size_t first, end;
} transfer;

typedef struct {
    const rp_build *build;
    const rp_loading *loading;
    bool checked;
    RP_LIST(transfer) transfers;
} loader;

static rp_error *unpack(const loader *self, size_t index, void *out_bytes)
{
    const rp_loading *loading = self->loading;
    rp_load *load = &loading->items[index];
    rp_store *store = self->build->store;
    RP_TRY(rp_wrap(
        self->checked || load->data->recipe
            ? rp_data_read_chunk(store, load->data, load->chunk, out_bytes)
            : rp_blob_read_chunk_unchecked(store, &load->data->blob, load->chunk, out_bytes),
        "buffer %s", load->buffer));
    load->spoilt = loading->inspect &&
                   loading->inspect(loading->context, index, out_bytes, rp_load_size(load));
    return NULL;
}

static uint64_t extent(const rp_load *first, const rp_load *last)
{
    return last->address + rp_load_size(last) - first->address;
}

static rp_error *run_transfer(void *context, size_t index)
{
    const loader *self = context;
    rp_target *target = self->build->target;
    transfer it = self->transfers.items[index];
    const rp_load *loads = self->loading->items;
    uint64_t address = loads[it.first].address, size = extent(&loads[it.first], &loads[it.end - 1]);
    void *mapped;
    RP_TRY(target->calls->map(target, address, size, RP_WRITE, &mapped));
    rp_error *error = NULL;
    for (size_t i = it.first; !error && i < it.end; i++) {
        error = unpack(self, i, (char *)mapped + (loads[i].address - address));
        self->build->progress->bytes_loaded += rp_load_size(&loads[i]);
    }
    self->build->progress->since = rp_now();
    return rp_error_first(error, target->calls->unmap(target, address, size, RP_WRITE, mapped));
}

static uint64_t total_size(const rp_loading *loading)
{
    uint64_t size = 0;
    RP_EACH (load, *loading)
        size += rp_load_size(load);
    return size;
}

rp_error *rp_loading_run(const rp_build *build, const rp_loading *loading)
{
    RP_SCRATCH(scratch);
    uint64_t size = total_size(loading);
    loader self = {build, loading, .checked = !rp_target_digests_quicker(build->target, size)};
    for (size_t first = 0, end; first < loading->count; first = end) {
        for (end = first + 1; loading->packed && end < loading->count; end++)
            if (extent(&loading->items[first], &loading->items[end]) > RP_CHUNK_SIZE) break;
        *RP_PUSH(scratch, self.transfers) = (transfer){first, end};
    }
    build->progress->bytes_loaded = 0;
    build->progress->bytes_to_load = size;
    RP_TRY(rp_parallel_for(self.transfers.count, run_transfer, &self));
    return self.checked ? NULL : rp_loading_restore(build, loading);
}

/* The host checks what it loads again, and so tells a damaged archive from a device's mistake. */
rp_error *rp_loading_restore(const rp_build *build, const rp_loading *loading)
{
    RP_SCRATCH(scratch);
    rp_allocation *chunks = RP_NEW(scratch, rp_allocation, loading->count);
    rp_digest *digests = RP_NEW(scratch, rp_digest, loading->count);
    for (size_t i = 0; i < loading->count; i++)
        chunks[i] = (rp_allocation){.address = loading->items[i].address,
                                    .size = rp_load_size(&loading->items[i])};
    RP_TRY(build->target->calls->digest(build->target, chunks, loading->count, digests));

    loader self = {build, loading, .checked = true};
    for (size_t i = 0; i < loading->count; i++) {
        const rp_load *load = &loading->items[i];
        if (!load->spoilt &&
            !rp_digest_equal(&digests[i], &load->data->blob.chunks.items[load->chunk]))
            *RP_PUSH(scratch, self.transfers) = (transfer){i, i + 1};
    }
    return rp_parallel_for(self.transfers.count, run_transfer, &self);
}
