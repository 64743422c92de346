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
    const rp_held *held;
    uint8_t *pages; /* a page_state each; NULL while none is kept */
} region;

/* The memory within `reach` bytes after each pointer that the step is given, or finds there. */
typedef struct {
    rp_lab *lab;
    rp_arena *arena;
    RP_LIST(region) regions;
    uint64_t reach, lowest, highest;
    bool grew;
} closure;

static size_t page_count(const region *it)
{
    return rp_divide_up(rp_buffer_size(it->buffer), PAGE);
}

static void keep_from(closure *self, region *it, uint64_t offset, uint64_t reach)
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

static void follow_pointers(closure *self, const uint8_t *bytes, size_t size, size_t alignment)
{
    for (uint64_t at = 0, word; at + sizeof word <= size; at += alignment) {
        memcpy(&word, bytes + at, sizeof word);
        if (word < self->lowest || word > self->highest) continue;
        RP_EACH (it, self->regions)
            if (it->buffer->address && word - it->buffer->address < rp_buffer_size(it->buffer))
                keep_from(self, it, word - it->buffer->address, self->reach);
    }
}

static void keep_buffer(closure *self, uint64_t index, uint64_t offset, uint64_t reach)
{
    RP_EACH (it, self->regions)
        if (it->buffer == &self->lab->subject.program->buffers.items[index])
            keep_from(self, it, offset, reach);
}

static void follow_step(closure *self, const rp_step *step)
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

static rp_error *search_region(closure *self, region *it, uint8_t *data)
{
    const rp_blob *blob = &it->held->truth.values->blob;
    for (size_t chunk = 0; it->pages && chunk < blob->chunks.count; chunk++) {
        if (!has_page(it, chunk, KEPT)) continue;
        RP_TRY(rp_blob_read_chunk(rp_lab_store(self->lab), blob, chunk, data));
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

static rp_error *close_over(closure *self, const rp_suspect *suspect, uint8_t *data)
{
    const rp_program *program = self->lab->subject.program;
    self->lowest = UINT64_MAX;
    RP_EACH (held, suspect->inputs) {
        const rp_buffer *buffer = rp_buffer_named(program, held->buffer);
        *RP_PUSH(self->arena, self->regions) = (region){buffer, held, NULL};
        if (buffer->address) self->lowest = RP_MIN(self->lowest, buffer->address);
        self->highest = RP_MAX(self->highest, buffer->address + rp_buffer_size(buffer));
    }
    follow_step(self, &program->steps.items[suspect->first]);
    RP_EACH (check, suspect->checks) {
        uint64_t index = rp_program_find_buffer(program, check->buffer);
        if (self->reach == WHOLE_BUFFERS) keep_buffer(self, index, 0, WHOLE_BUFFERS);
        RP_EACH (it, self->regions)
            if (it->buffer == &program->buffers.items[index] && !it->pages)
                keep_from(self, it, 0, WHOLE_BUFFERS);
    }
    while (self->grew) {
        self->grew = false;
        RP_EACH (it, self->regions)
            RP_TRY(search_region(self, it, data));
    }
    return NULL;
}

static rp_error *store_region(const closure *self, const region *it, rp_writer *writer,
                              uint8_t *data, rp_blob *out_blob)
{
    const rp_blob *blob = &it->held->truth.values->blob;
    *out_blob = (rp_blob){.size = blob->size};
    for (size_t chunk = 0; chunk < blob->chunks.count; chunk++) {
        rp_digest *digest = RP_PUSH(self->arena, out_blob->chunks);
        *digest = blob->chunks.items[chunk];
        if (!has_page(it, chunk, DROPPED)) continue;
        if (has_page(it, chunk, SEARCHED))
            RP_TRY(rp_blob_read_chunk(rp_lab_store(self->lab), blob, chunk, data));
        size_t size = rp_chunk_size(blob->size, chunk);
        for (size_t at = 0; at < size; at += PAGE)
            if (it->pages[chunk * PAGES_IN_CHUNK + at / PAGE] == DROPPED)
                memset(data + at, 0, RP_MIN(PAGE, size - at));
        *digest = rp_sha256(data, size);
        RP_TRY(rp_writer_add_chunk(writer, digest, data, size, RP_BYTES));
    }
    return NULL;
}

static rp_error *trim_inputs(rp_lab *lab, rp_arena *arena, const rp_suspect *suspect,
                             uint64_t reach, rp_state *out_inputs)
{
    RP_SCRATCH(scratch);
    uint8_t *data = RP_NEW(scratch, uint8_t, RP_CHUNK_SIZE);
    closure self = {.lab = lab, .arena = arena, .reach = reach};
    RP_TRY(close_over(&self, suspect, data));
    int fd;
    rp_writer *writer;
    RP_TRY(rp_scratch_file(arena, &fd));
    RP_TRY(rp_writer_begin(scratch, fd, &writer));
    *out_inputs = (rp_state){0};
    RP_EACH (it, self.regions) {
        if (!it->pages) continue;
        rp_values *values = RP_NEW(arena, rp_values, 1);
        RP_TRY(store_region(&self, it, writer, data, &values->blob));
        *RP_PUSH(arena, *out_inputs) = (rp_held){it->buffer->name, {.values = values}};
    }
    rp_archive *archive;
    RP_TRY(rp_writer_finish_thin(writer, &(rp_recording){.program.name = "trimmed"}));
    RP_TRY(rp_archive_open_thin(arena, fd, &archive));
    rp_lab_hold(lab, arena, archive);
    return NULL;
}

/* What the step adds to the fingerprint of each buffer that is checked. It stays the same when
 * memory that the step does not use is cleared. */
typedef struct {
    uint64_t *good, *bad;
    bool bad_is_idle; /* in a buffer where the good step is not */
} rises;

static rp_error *measure_rises(rp_lab *lab, rp_arena *arena, const rp_suspect *suspect, rises *out)
{
    size_t count = suspect->checks.count;
    *out = (rises){RP_NEW(arena, uint64_t, count), RP_NEW(arena, uint64_t, count), false};
    for (size_t i = 0; i < count; i++) {
        const rp_check *check = &suspect->checks.items[i];
        const rp_held *bad = rp_state_find(suspect->alone.state, check->buffer);
        uint64_t before, good = check->truth.values->fingerprint;
        RP_TRY(rp_lab_fingerprint(lab, rp_state_find(suspect->inputs, check->buffer), &before));
        if (!good) RP_TRY(rp_lab_fingerprint(lab, &(rp_held){check->buffer, check->truth}, &good));
        out->bad[i] = before;
        if (bad) RP_TRY(rp_lab_fingerprint(lab, bad, &out->bad[i]));
        out->good[i] = good - before;
        out->bad[i] -= before;
        out->bad_is_idle |= out->good[i] && !out->bad[i];
    }
    return NULL;
}

static rp_error *expect_rises(rp_lab *lab, rp_arena *arena, const uint64_t *rise,
                              rp_suspect *trimmed)
{
    rp_checks checks = {0};
    RP_EACH (check, trimmed->checks) {
        uint64_t before;
        RP_TRY(rp_lab_fingerprint(lab, rp_state_find(trimmed->inputs, check->buffer), &before));
        *RP_PUSH(arena, checks) = rp_check_fingerprint(
            arena, rp_buffer_named(lab->subject.program, check->buffer), before + *rise++);
    }
    trimmed->checks = checks;
    return NULL;
}

/* Whether the step, with no other buffers than the trimmed ones, has these rises. */
static rp_error *gives_rises(rp_lab *lab, rp_runner runner, rp_suspect trimmed,
                             const uint64_t *rise, bool *out_gives)
{
    RP_SCRATCH(scratch);
    RP_TRY(expect_rises(lab, scratch, rise, &trimmed));
    rp_strings names = {0};
    RP_EACH (held, trimmed.inputs)
        *RP_PUSH(scratch, names) = held->buffer;
    rp_excerpt excerpt =
        rp_excerpt_steps(scratch, runner.program, trimmed.first, trimmed.end, names);
    runner.program = &excerpt.program;
    rp_observation seen;
    RP_TRY(rp_lab_run(lab, scratch, &runner,
                      (rp_experiment){0, 1, trimmed.inputs, .checks = trimmed.checks}, &seen));
    *out_gives = seen.passed;
    return NULL;
}

static rp_error *suffices(rp_lab *lab, const rp_suspect *suspect, const rises *rise, uint64_t reach,
                          bool *out_suffices)
{
    RP_SCRATCH(scratch);
    rp_suspect trimmed = *suspect;
    RP_TRY(trim_inputs(lab, scratch, suspect, reach, &trimmed.inputs));
    RP_TRY(gives_rises(lab, lab->subject, trimmed, rise->bad, out_suffices));
    if (!*out_suffices || !suspect->oracle) return NULL;
    return gives_rises(lab, *suspect->oracle, trimmed, rise->good, out_suffices);
}

/* With no good stack to try, the good step is taken to reach at most twice as far as the bad one.
 * That is not safe to assume of a step that stops, varies or writes nothing. */
static rp_error *find_reach(rp_lab *lab, const rp_suspect *suspect, const rises *rise,
                            uint64_t *out_reach)
{
    uint64_t largest = 0;
    RP_EACH (held, suspect->inputs)
        largest = RP_MAX(largest, held->truth.values->blob.size);
    *out_reach = WHOLE_BUFFERS;
    if (!suspect->alone.golden || suspect->varies || (rise->bad_is_idle && !suspect->oracle))
        return NULL;
    for (uint64_t reach = LEAST_REACH; reach < largest; reach *= 2) {
        bool enough;
        RP_TRY(suffices(lab, suspect, rise, reach, &enough));
        if (!enough) continue;
        *out_reach = suspect->oracle ? reach : 2 * reach;
        rp_lab_note(lab,
                    "the reproducer keeps %" PRIu64 " KiB after each pointer, and zeros elsewhere; "
                    "it gives the same bad bits%s",
                    *out_reach >> 10, suspect->oracle ? ", and passes on the good stack" : "");
        break;
    }
    return NULL;
}

rp_error *rp_trim(rp_lab *lab, rp_arena *arena, const rp_suspect *suspect, rp_suspect *out_trimmed)
{
    rises rise;
    uint64_t reach;
    *out_trimmed = *suspect;
    RP_TRY(measure_rises(lab, arena, suspect, &rise));
    RP_TRY(find_reach(lab, suspect, &rise, &reach));
    bool enough = true;
    if (reach == WHOLE_BUFFERS && suspect->alone.golden && !suspect->varies)
        RP_TRY(suffices(lab, suspect, &rise, reach, &enough));
    if (enough) RP_TRY(trim_inputs(lab, arena, suspect, reach, &out_trimmed->inputs));
    return expect_rises(lab, arena, rise.good, out_trimmed);
}
