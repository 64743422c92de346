/* Values that the language leaves undefined. Many sound kernels read one and throw it away, so they
 * are only noted here, and given other bytes in later runs to see whether an output changes. */
#include "target/host/core.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_NOTED = 256 };

int rp_fill_byte(unsigned fill)
{
    /* As a float of any width: zero, NaN, large, and large and negative. */
    static const uint8_t bytes[1 + RP_OTHER_FILLS] = {0, 0xff, 0x7b, 0xfb};
    return bytes[fill];
}

/* With the lock held, or between launches. */
static size_t find(const rp_target *target, const char *key)
{
    size_t at = 0;
    while (at < target->undefined.count && !rp_same_text(target->undefined.items[at].key, key))
        at++;
    return at;
}

static unsigned fill_at(const rp_target *target, size_t index)
{
    const rp_switches *switches = &target->switches;
    bool is_chosen =
        !switches->filled.count || index - switches->filled.first < switches->filled.count;
    return is_chosen ? switches->fill : 0;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int rp_fill_of_memory(rp_host *host, const rp_named_region *region, rp_memory_kind kind)
{
    unsigned fill = host->target.switches.fill;
    if (host->target.switches.filled.count) {
        RP_SCRATCH(scratch);
        pthread_mutex_lock(&lock);
        fill = fill_at(&host->target, find(&host->target, rp_memory_name(scratch, region, kind)));
        pthread_mutex_unlock(&lock);
    }
    if (kind != RP_IN_BUFFER) return rp_fill_byte(fill);
    /* A buffer's other poison is large already, and it has never been zeros. */
    return fill ? rp_fill_byte(fill == 2 ? 0 : fill) : -1;
}

void rp_host_leave_unwritten(rp_target *target, uint64_t address, rp_bytes poison,
                             bool keeps_poison)
{
    rp_host *host = (rp_host *)target;
    if (!host->strict) return;
    rp_named_region *buffer = &host->buffers.items[rp_host_buffers_up_to(host, address) - 1];
    memcpy(buffer->poison, poison.data, poison.size);
    buffer->poison_size = (uint8_t)poison.size;
    int fill = keeps_poison ? -1 : rp_fill_of_memory(host, buffer, RP_IN_BUFFER);
    if (fill < 0) return;
    memset((void *)address, fill, buffer->region.size);
    buffer->poison_size = 0;
}

static size_t note(rp_core *core, rp_undefined it, uintptr_t code)
{
    RP_SCRATCH(scratch);
    rp_host *host = core->grid->host;
    rp_target *target = &host->target;
    pthread_mutex_lock(&lock);
    size_t index = find(target, it.key);
    if (index == target->undefined.count && index < MOST_NOTED &&
        core->grid->switches.finds_faults) {
        rp_host_index thread =
            rp_index_of(core->checker.ordering.tracker.rank, core->grid->block_size);
        it.key = rp_format(host->notes, "%s", it.key);
        it.text = rp_format(host->notes, "%s (%s, in kernel %s, %s)", it.text,
                            rp_code_place(scratch, core->grid, code), core->grid->entry->name,
                            rp_thread_name(scratch, core->block_index, thread));
        *RP_PUSH(host->notes, target->undefined) = it;
    }
    pthread_mutex_unlock(&lock);
    return index;
}

void rp_note_unwritten_read(rp_core *core, rp_watched *memory, uintptr_t address, uintptr_t code)
{
    RP_SCRATCH(scratch);
    const char *name = rp_memory_name(scratch, memory->it, memory->kind);
    const char *text =
        rp_format(scratch, "a read of %s at offset %" PRIuPTR ", which nothing has written", name,
                  address - memory->it->region.start);
    note(core, (rp_undefined){name, text, .in_buffer = memory->kind == RP_IN_BUFFER}, code);
    memory->may_be_unwritten = false;
}

unsigned rp_fill_of_value(rp_core *core, uintptr_t code, const char *format, ...)
{
    rp_known_fill *known = &core->checker.known_fills[code % RP_KNOWN_FILLS];
    if (known->code == code) return known->fill;
    RP_SCRATCH(scratch);
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *key = rp_format(scratch, "%s %" PRIuPTR, core->grid->entry->name,
                                code - core->checker.ordering.code_start);
    size_t index = note(core, (rp_undefined){key, text, .in_buffer = false}, code);
    known->code = code;
    return known->fill = fill_at(&core->grid->host->target, index);
}
