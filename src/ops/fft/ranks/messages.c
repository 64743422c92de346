#include "ops/fft/ranks/messages.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static const char *orders_path(rp_arena *arena, const char *folder)
{
    return rp_path_join(arena, folder, "orders");
}

static const char *text_at(rp_arena *arena, const json_t *object, const char *key)
{
    return rp_copy_text(arena, rp_json_get_text(object, key));
}

rp_error *rp_order_write(const char *folder, const rp_order *order)
{
    RP_SCRATCH(scratch);
    json_t *line =
        rp_json_own(scratch, json_pack("{si sb sb}", "kind", order->kind, "trace",
                                       order->options.trace, "no_cache", order->options.no_cache));
    rp_json_set_text(line, "family", order->family);
    rp_json_set_text(line, "token", order->token);
    rp_json_set_count(line, "plan", order->plan);
    rp_json_set_count(line, "run", order->run);
    RP_EACH (variable, order->environment)
        rp_json_append(
            line, "environment",
            json_pack("{ss so}", "name", variable->name, "value", rp_json_text(variable->value)));
    return rp_log_append(orders_path(scratch, folder), line, order->kind == RP_ORDER_OPEN);
}

bool rp_order_read(rp_arena *arena, const char *folder, off_t *offset, rp_order *out_order)
{
    RP_SCRATCH(scratch);
    const json_t *line = rp_log_next(scratch, orders_path(scratch, folder), offset);
    if (!line) return false;
    *out_order = (rp_order){.kind = (rp_order_kind)rp_json_get_count(line, "kind"),
                            .family = text_at(arena, line, "family"),
                            .options = {json_is_true(json_object_get(line, "trace")),
                                        json_is_true(json_object_get(line, "no_cache"))},
                            .token = text_at(arena, line, "token"),
                            .plan = rp_json_get_count(line, "plan"),
                            .run = rp_json_get_count(line, "run")};
    RP_JSON_EACH (variable, json_object_get(line, "environment"))
        rp_pairs_add(arena, &out_order->environment, text_at(arena, variable.value, "name"),
                     text_at(arena, variable.value, "value"));
    return true;
}

/* NFS asks the server when a file is opened, and not for `access`. */
bool rp_orders_exist(const char *folder)
{
    RP_SCRATCH(scratch);
    int fd = open(orders_path(scratch, folder), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) close(fd);
    return fd >= 0 || (errno != ENOENT && errno != ESTALE);
}

static json_t *component_json(const rp_component *component)
{
    json_t *it = json_object();
    rp_json_set_text(it, "role", component->role);
    rp_json_set_text(it, "path", component->path);
    rp_json_set_text(it, "version", component->version);
    rp_json_set_text(it, "build", component->build);
    return it;
}

rp_error *rp_report_write(const char *folder, size_t rank, rp_report report)
{
    RP_SCRATCH(scratch);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    json_t *line = rp_json_own(scratch, json_pack("{si sf}", "kind", report.kind, "time",
                                                  (double)now.tv_sec + (double)now.tv_nsec * 1e-9));
    if (report.kind != RP_REPORT_ALIVE) {
        json_object_update_new(line,
                               json_pack("{si sf si si sb}", "activity", report.activity, "seconds",
                                         report.seconds, "code", report.code, "status",
                                         report.status, "was_ended", report.was_ended));
        rp_json_set_count(line, "ranks", report.ranks);
        rp_json_set_text(line, "host", report.host);
        rp_json_set_text(line, "target_kind", report.target_kind);
        rp_json_set_text(line, "device", report.stack.device);
        rp_json_set_text(line, "text", report.text);
        json_object_set_new(line, "warnings", rp_json_texts(report.warnings));
    }
    RP_EACH (component, report.stack.components)
        rp_json_append(line, "components", component_json(component));
    return rp_log_append(rp_rank_log_path(scratch, folder, rank), line,
                         report.kind == RP_REPORT_STARTED);
}

rp_report rp_report_of(rp_arena *arena, const json_t *line)
{
    rp_report report = {.kind = (rp_report_kind)rp_json_get_count(line, "kind"),
                        .time = json_number_value(json_object_get(line, "time")),
                        .ranks = rp_json_get_count(line, "ranks"),
                        .host = text_at(arena, line, "host"),
                        .activity = (rp_rank_activity)rp_json_get_count(line, "activity"),
                        .seconds = json_number_value(json_object_get(line, "seconds")),
                        .target_kind = text_at(arena, line, "target_kind"),
                        .stack.device = text_at(arena, line, "device"),
                        .code = (rp_code)rp_json_get_count(line, "code"),
                        .text = text_at(arena, line, "text"),
                        .status = (int)rp_json_get_count(line, "status"),
                        .was_ended = json_is_true(json_object_get(line, "was_ended"))};
    RP_JSON_EACH (it, json_object_get(line, "warnings"))
        *RP_PUSH(arena, report.warnings) = rp_format(arena, "%s", json_string_value(it.value));
    RP_JSON_EACH (it, json_object_get(line, "components"))
        *RP_PUSH(arena, report.stack.components) =
            (rp_component){.role = text_at(arena, it.value, "role"),
                           .path = text_at(arena, it.value, "path"),
                           .version = text_at(arena, it.value, "version"),
                           .build = text_at(arena, it.value, "build")};
    return report;
}

const char *rp_run_input_path(rp_arena *arena, const char *folder, uint64_t run)
{
    return rp_format(arena, "%s/input-%" PRIu64, folder, run);
}

const char *rp_run_output_path(rp_arena *arena, const char *folder, uint64_t run, size_t rank)
{
    return rp_format(arena, "%s/output-%" PRIu64 "-%zu", folder, run, rank);
}

void rp_ranks_nap(double waiting_since)
{
    static const double LEAST = 0.001, MOST = 0.05, SHARE = 0.05;
    usleep((unsigned)(1e6 * RP_MIN(LEAST + SHARE * (rp_now() - waiting_since), MOST)));
}
