#include "bisect/reduce/trim.h"

#include "base/file.h"
#include "base/rounding.h"
#include "base/text.h"
#include "bisect/reduce/excerpt.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE = 4096, PAGES_IN_CHUNK = RP_CHUNK_SIZE / PAGE, LEAST_REACH = 64 << 10 };
#define WHOLE_BUFFERS UINT64_MAX

typedef enum { DROPPED, KEPT, SEARCHED } page_state;

typedef struct {
    const rp_buffer *buffer;
    const rp_saved_buffer *saved;
    uint8_t *pages; /* a page_state each; NULL while none is kept */
} region;

/* The memory within `reach` bytes after each pointer that the step is given, or finds there. */
typedef struct {
    rp_step_search *search;
    rp_arena *arena;
    RP_LIST(region) regions;
    uint64_t reach, lowest, highest;
    bool grew;
} reachable;

static size_t page_count(const region *it)
{
    return rp_divide_up(rp_buffer_size(it->buffer), PAGE);
}

static void keep_from(reachable *self, region *it, uint64_t offset, uint64_t reach)
{
    size_t count = page_count(it);
    if (!it->pages) it->pages = RP_NEW(self->arena, uint8_t, count + 1);
    size_t end = reach == WHOLE_BUFFERS ? count : RP_MIN(count, (offset + reach) / PAGE + 1);
    for (size_t page = reach == WHOLE_BUFFERS ? 0 : offset / PAGE; page < end; page++)
        if (it->pages[page] == DROPPED) {
            it->pages[page] = KEPT;
            self->grew = true;
        }
}

static void follow_pointers(reachable *self, const uint8_t *bytes, size_t size, size_t alignment)
{
    for (uint64_t at = 0, word; at + sizeof word <= size; at += alignment) {
        memcpy(&word, bytes + at, sizeof word);
        if (word < self->lowest || word > self->highest) continue;
        RP_EACH (it, self->regions)
            if (it->buffer->address && word - it->buffer->address < rp_buffer_size(it->buffer))
                keep_from(self, it, word - it->buffer->address, self->reach);
    }
}

static void keep_buffer(reachable *self, uint64_t index, uint64_t offset, uint64_t reach)
{
    RP_EACH (it, self->regions)
        if (it->buffer == &self->search->subject.program->buffers.items[index])
            keep_from(self, it, offset, reach);
}

static void follow_step(reachable *self, const rp_step *step)
{
    if (step->from) keep_buffer(self, step->from->buffer, step->from->offset, step->from->size);
    if (step->to) keep_buffer(self, step->to->buffer, step->to->offset, step->to->size);
    if (!step->launch) return;
    RP_EACH (argument, step->launch->arguments) {
        follow_pointers(self, argument->bytes.data, argument->bytes.size, sizeof(uint32_t));
        RP_EACH (relocation, argument->relocations)
            keep_buffer(self, relocation->buffer, relocation->offset, self->reach);
    }
    RP_EACH (it, self->regions)
        if (it->buffer->variable && it->buffer->variable->module == step->launch->module)
            keep_from(self, it, 0, WHOLE_BUFFERS);
}

static bool has_page(const region *it, size_t chunk, page_state state)
{
    size_t first = chunk * PAGES_IN_CHUNK;
    return memchr(it->pages + first, (int)state, RP_MIN(page_count(it) - first, PAGES_IN_CHUNK));
}

static rp_error *search_region(reachable *self, region *it, uint8_t *data)
{
    const rp_blob *blob = &it->saved->truth.values->blob;
    for (size_t chunk = 0; it->pages && chunk < blob->chunks.count; chunk++) {
        if (!has_page(it, chunk, KEPT)) continue;
        RP_TRY(rp_blob_read_chunk(rp_search_store(self->search), blob, chunk, data));
        uint8_t *page = it->pages + chunk * PAGES_IN_CHUNK;
        for (size_t at = 0, size = rp_chunk_size(blob->size, chunk); at < size;
             at += PAGE, page++) {
            if (*page != KEPT) continue;
            *page = SEARCHED;
            follow_pointers(self, data + at, RP_MIN(PAGE, size - at), sizeof(uint64_t));
        }
    }
    return NULL;
}

static rp_error *find_reachable(reachable *self, const rp_suspect *suspect, uint8_t *data)
{
    const rp_program *program = self->search->subject.program;
    self->lowest = UINT64_MAX;
    RP_EACH (saved, suspect->inputs) {
        const rp_buffer *buffer = rp_buffer_named(program, saved->buffer);
        *RP_PUSH(self->arena, self->regions) = (region){buffer, saved, NULL};
        if (buffer->address) self->lowest = RP_MIN(self->lowest, buffer->address);
        self->highest = RP_MAX(self->highest, buffer->address + rp_buffer_size(buffer));
    }
    follow_step(self, &program->steps.items[suspect->first]);
    RP_EACH (expected, suspect->outputs)
        RP_EACH (it, self->regions)
            if (rp_same_text(it->buffer->name, expected->buffer) &&
                (self->reach == WHOLE_BUFFERS || !it->pages))
                keep_from(self, it, 0, WHOLE_BUFFERS);
    while (self->grew) {
        self->grew = false;
        RP_EACH (it, self->regions)
            RP_TRY(search_region(self, it, data));
    }
    return NULL;
}

static rp_error *store_region(const reachable *self, const region *it, rp_writer *writer,
                              uint8_t *data, rp_blob *out_blob)
{
    const rp_blob *blob = &it->saved->truth.values->blob;
    *out_blob = (rp_blob){.size = blob->size};
    for (size_t chunk = 0; chunk < blob->chunks.count; chunk++) {
        rp_digest *digest = RP_PUSH(self->arena, out_blob->chunks);
        *digest = blob->chunks.items[chunk];
        if (!has_page(it, chunk, DROPPED)) continue;
        if (has_page(it, chunk, SEARCHED))
            RP_TRY(rp_blob_read_chunk(rp_search_store(self->search), blob, chunk, data));
        size_t size = rp_chunk_size(blob->size, chunk);
        for (size_t at = 0; at < size; at += PAGE)
            if (it->pages[chunk * PAGES_IN_CHUNK + at / PAGE] == DROPPED)
                memset(data + at, 0, RP_MIN(PAGE, size - at));
        *digest = rp_sha256(data, size);
        RP_TRY(rp_writer_add_chunk(writer, digest, data, size, RP_BYTES));
    }
    return NULL;
}

static rp_error *trim_inputs(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                             uint64_t reach, rp_snapshot *out_inputs)
{
    RP_SCRATCH(scratch);
    uint8_t *data = RP_NEW(scratch, uint8_t, RP_CHUNK_SIZE);
    reachable self = {.search = search, .arena = arena, .reach = reach};
    RP_TRY(find_reachable(&self, suspect, data));
    int fd;
    rp_writer *writer;
    RP_TRY(rp_scratch_file(arena, &fd));
    RP_TRY(rp_writer_begin(scratch, fd, &writer));
    *out_inputs = (rp_snapshot){0};
    RP_EACH (it, self.regions) {
        if (!it->pages) continue;
        rp_values *values = RP_NEW(arena, rp_values, 1);
        RP_TRY(store_region(&self, it, writer, data, &values->blob));
        *RP_PUSH(arena, *out_inputs) = (rp_saved_buffer){it->buffer->name, {.values = values}};
    }
    rp_archive *archive;
    RP_TRY(rp_writer_finish_thin(writer, &(rp_recording){.program.name = "trimmed"}));
    RP_TRY(rp_archive_open_thin(arena, fd, &archive));
    rp_search_add_archive(search, arena, archive);
    return NULL;
}

/* What the step adds to the fingerprint of each output's buffer. It stays the same when
 * memory that the step does not use is cleared. */
typedef struct {
    uint64_t *good, *bad;
    bool bad_is_idle; /* in a buffer where the good step is not */
} deltas;

static rp_error *measure_deltas(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                                deltas *out)
{
    size_t count = suspect->outputs.count;
    *out = (deltas){RP_NEW(arena, uint64_t, count), RP_NEW(arena, uint64_t, count), false};
    for (size_t i = 0; i < count; i++) {
        const rp_expectation *expected = &suspect->outputs.items[i];
        const rp_saved_buffer *bad = rp_snapshot_find(suspect->alone.kept, expected->buffer);
        uint64_t before, good = expected->truth.values->fingerprint;
        const rp_saved_buffer *input = rp_snapshot_find(suspect->inputs, expected->buffer);
        RP_TRY(rp_search_fingerprint(search, input->truth, &before));
        if (!good) RP_TRY(rp_search_fingerprint(search, expected->truth, &good));
        out->bad[i] = before;
        if (bad) RP_TRY(rp_search_fingerprint(search, bad->truth, &out->bad[i]));
        out->good[i] = good - before;
        out->bad[i] -= before;
        out->bad_is_idle |= out->good[i] && !out->bad[i];
    }
    return NULL;
}

static rp_error *expect_deltas(rp_step_search *search, rp_arena *arena, const uint64_t *delta,
                               rp_suspect *trimmed)
{
    rp_expectations outputs = {0};
    RP_EACH (expected, trimmed->outputs) {
        uint64_t before;
        const rp_saved_buffer *input = rp_snapshot_find(trimmed->inputs, expected->buffer);
        RP_TRY(rp_search_fingerprint(search, input->truth, &before));
        *RP_PUSH(arena, outputs) = rp_expect_fingerprint(
            arena, rp_buffer_named(search->subject.program, expected->buffer), before + *delta++);
    }
    trimmed->outputs = outputs;
    return NULL;
}

/* Whether the step, with no other buffers than the trimmed ones, fails to give these deltas. */
static rp_error *test_deltas(rp_step_search *search, rp_run_config config, rp_suspect trimmed,
                             const uint64_t *delta, bool *out_fails)
{
    RP_SCRATCH(scratch);
    RP_TRY(expect_deltas(search, scratch, delta, &trimmed));
    rp_strings names = {0};
    RP_EACH (saved, trimmed.inputs)
        *RP_PUSH(scratch, names) = saved->buffer;
    rp_excerpt excerpt =
        rp_excerpt_steps(scratch, config.program, trimmed.first, trimmed.end, names);
    config.program = &excerpt.program;
    rp_experiment experiment = {0, 1, trimmed.inputs, .outputs = trimmed.outputs};
    return rp_experiment_fails(search, &config, experiment, out_fails);
}

static rp_error *suffices(rp_step_search *search, const rp_suspect *suspect, const deltas *delta,
                          uint64_t reach, bool *out_suffices)
{
    RP_SCRATCH(scratch);
    rp_suspect trimmed = *suspect;
    RP_TRY(trim_inputs(search, scratch, suspect, reach, &trimmed.inputs));
    bool fails;
    RP_TRY(test_deltas(search, search->subject, trimmed, delta->bad, &fails));
    if (!fails && suspect->known_good)
        RP_TRY(test_deltas(search, *suspect->known_good, trimmed, delta->good, &fails));
    *out_suffices = !fails;
    return NULL;
}

/* With no good stack to try, the good step is taken to reach at most twice as far as the bad one.
 * That is not safe to assume of a step that stops, varies or writes nothing. */
static rp_error *find_reach(rp_step_search *search, const rp_suspect *suspect, const deltas *delta,
                            uint64_t *out_reach)
{
    uint64_t largest = 0;
    RP_EACH (saved, suspect->inputs)
        largest = RP_MAX(largest, saved->truth.values->blob.size);
    *out_reach = WHOLE_BUFFERS;
    if (!suspect->alone.golden || suspect->varies || (delta->bad_is_idle && !suspect->known_good))
        return NULL;
    for (uint64_t reach = LEAST_REACH; reach < largest; reach *= 2) {
        bool enough;
        RP_TRY(suffices(search, suspect, delta, reach, &enough));
        if (!enough) continue;
        *out_reach = suspect->known_good ? reach : 2 * reach;
        RP_EVIDENCE(search,
                    "the reproducer keeps %" PRIu64 " KiB after each pointer, and zeros elsewhere; "
                    "it gives the same bad bits%s",
                    *out_reach >> 10, suspect->known_good ? ", and passes on the good stack" : "");
        break;
    }
    return NULL;
}

rp_error *rp_trim(rp_step_search *search, rp_arena *arena, const rp_suspect *suspect,
                  rp_suspect *out_trimmed)
{
    deltas delta;
    uint64_t reach;
    *out_trimmed = *suspect;
    RP_TRY(measure_deltas(search, arena, suspect, &delta));
    RP_TRY(find_reach(search, suspect, &delta, &reach));
    bool enough = true;
    if (reach == WHOLE_BUFFERS && suspect->alone.golden && !suspect->varies)
        RP_TRY(suffices(search, suspect, &delta, reach, &enough));
    if (enough) RP_TRY(trim_inputs(search, arena, suspect, reach, &out_trimmed->inputs));
    return expect_deltas(search, arena, delta.good, out_trimmed);
}
