/* The ranges of NVTX and ROCTx. Their headers are not needed to build it. */
#include "base/arena.h"
#include "inject/labels/calls.h"
#include "inject/labels/labels.h"
#include "inject/labels/place.h"

#include <dlfcn.h>
#include <iconv.h>
#include <string.h>
#include <wchar.h>

/* ROCTx is a library, and this one stands before it. */

static const char ROCTX_DOMAIN;

RP_LABELS_EXPORT int roctxRangePushA(const char *name);
RP_LABELS_EXPORT int roctxRangePop(void);

int roctxRangePushA(const char *name)
{
    int (*real)(const char *) = __extension__(int (*)(const char *)) dlsym(RTLD_NEXT, __func__);
    if (real) real(name);
    return rp_range_push(&ROCTX_DOMAIN, name);
}

int roctxRangePop(void)
{
    int (*real)(void) = __extension__(int (*)(void)) dlsym(RTLD_NEXT, __func__);
    if (real) real();
    return rp_range_pop(&ROCTX_DOMAIN);
}

/* NVTX loads the library that NVTX_INJECTION64_PATH names, and has it fill tables of functions. The
 * handle of a domain or of a string is its text. */

static const char DEFAULT_DOMAIN;

typedef struct {
    uint16_t version, size;
    uint32_t category, colour_type, colour, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
} event_attributes;

static const char *keep(const char *text)
{
    return rp_place_keep(text ? text : "", "")->scope;
}

static const char *keep_wide(const wchar_t *wide)
{
    char text[RP_LONGEST_LABEL] = "", *to = text, *from = (char *)wide;
    size_t left = wide ? wcslen(wide) * sizeof *wide : 0, room = sizeof text - 1;
    iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
    if ((intptr_t)converter == -1) return keep("");
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    return keep(text);
}

static int push_in(const char *domain, const event_attributes *event)
{
    enum { NARROW = 1, WIDE, REGISTERED };
    int type = event ? event->message_type : 0;
    return rp_range_push(domain ? domain : &DEFAULT_DOMAIN, type == WIDE ? keep_wide(event->message)
                                                            : type == NARROW || type == REGISTERED
                                                                ? event->message
                                                                : NULL);
}

static int pop_in(const char *domain)
{
    return rp_range_pop(domain ? domain : &DEFAULT_DOMAIN);
}

static int push(const event_attributes *event)
{
    return push_in(NULL, event);
}

static int push_narrow(const char *name)
{
    return rp_range_push(&DEFAULT_DOMAIN, name);
}

static int push_wide(const wchar_t *name)
{
    return push_narrow(keep_wide(name));
}

static int pop(void)
{
    return pop_in(NULL);
}

static const char *register_narrow(const char *domain, const char *text)
{
    (void)domain;
    return keep(text);
}

static const char *register_wide(const char *domain, const wchar_t *text)
{
    (void)domain;
    return keep_wide(text);
}

typedef void any_function(void);

typedef struct {
    size_t size;
    int (*table_of)(int module, any_function ****out_table, unsigned *out_last);
} nvtx_callbacks;

RP_LABELS_EXPORT int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t id));

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t id))
{
    enum { CALLBACKS = 1, CORE = 1, DOMAINS = 5 };
#define ENTRY(module, place, function)                                                             \
    {                                                                                              \
        module, place, (any_function *)(function)                                                  \
    }
    static const struct {
        int module;
        unsigned place;
        any_function *function;
    } entries[] = {ENTRY(CORE, 8, push),
                   ENTRY(CORE, 9, push_narrow),
                   ENTRY(CORE, 10, push_wide),
                   ENTRY(CORE, 11, pop),
                   ENTRY(DOMAINS, 4, push_in),
                   ENTRY(DOMAINS, 5, pop_in),
                   ENTRY(DOMAINS, 10, register_narrow),
                   ENTRY(DOMAINS, 11, register_wide),
                   ENTRY(DOMAINS, 12, keep),
                   ENTRY(DOMAINS, 13, keep_wide)};
    const nvtx_callbacks *callbacks = export_table(CALLBACKS);
    for (size_t i = 0; callbacks && i < RP_COUNT(entries); i++) {
        any_function ***table;
        unsigned last;
        if (callbacks->table_of(entries[i].module, &table, &last) && entries[i].place < last)
            *table[entries[i].place] = entries[i].function;
    }
    return 1;
}
