/* The other files that reprise reads. */
#include "base/text.h"
#include "bisect/stack/stacks_file.h"
#include "capture/spool.h"
#include "collect/merge.h"
#include "collect/reproducibility_totals.h"
#include "fuzz/fuzz.h"
#include "ops/sparse/matrix.h"
#include "program/check.h"
#include "report/change_list.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/text.h"
#include "target/gpu/image.h"
#include "target/source/source.h"
#include "tensor/npy.h"

#include <string.h>

static rp_error *read_array(rp_arena *arena, rp_bytes file, rp_type wanted, rp_array *out_array)
{
    RP_TRY(rp_npy_open(arena, file, wanted, out_array));
    return rp_array_normalise(arena, out_array);
}

rp_error *fuzz_npy(rp_arena *arena, rp_bytes input)
{
    static const rp_type wishes[] = {RP_BYTES, RP_BF16, RP_F8E4M3};
    rp_array array, again;
    RP_TRY(read_array(arena, input, wishes[input.size % RP_COUNT(wishes)], &array));
    rp_bytes header = rp_npy_header(arena, array.type, array.shape);
    rp_bytes file = {RP_NEW(arena, uint8_t, header.size + array.data.size),
                     header.size + array.data.size};
    memcpy(mempcpy((uint8_t *)file.data, header.data, header.size), array.data.data,
           array.data.size);
    fuzz_require(!read_array(arena, file, array.type, &again) && again.type == array.type &&
                     rp_shape_equal(again.shape, array.shape) &&
                     memcmp(again.data.data, array.data.data, array.data.size) == 0,
                 "an array is read back as it was written");
    return NULL;
}

rp_error *fuzz_image(rp_arena *arena, rp_bytes input)
{
    const char *linked;
    rp_image_amd_signature(arena, input, "k");
    rp_image_lacks_amd_architecture(input, "gfx90a:xnack-");
    rp_image_pointed_symbol(arena, input, "pointer");
    return rp_image_find_symbol(arena, input, "ns::f<4>", &linked);
}

/* The source may include itself, as main.cu or as a.h. */
rp_error *fuzz_source(rp_arena *arena, rp_bytes input)
{
    rp_module module = {0};
    rp_unit unit = {.module = &module, .store = rp_memory_store_new(arena), .wave = 32};
    rp_blob blob = rp_memory_store_add(unit.store, input);
    *RP_PUSH(arena, module.files) = (rp_file){.name = "main.cu", .blob = blob};
    *RP_PUSH(arena, module.files) = (rp_file){.name = "a.h", .blob = blob};
    unit.kernels = rp_split(arena, "k ns::f<4>", " ");
    const char *text;
    return rp_source_assemble(arena, &unit, (rp_dialect)(input.size % 3), "\n", &text);
}

rp_error *fuzz_results(rp_arena *arena, rp_bytes input)
{
    rp_strings paths = {0};
    *RP_PUSH(arena, paths) = fuzz_file(arena, input);
    if (input.size % 2) *RP_PUSH(arena, paths) = fuzz_file(arena, input);
    rp_result_file file = rp_merge(arena, paths, (rp_policy){0});
    rp_results results = file.results;
    rp_text_builder builder;
    rp_text_report report = {.out = rp_text_begin(&builder), .folds_devices = input.size % 3};
    rp_score score = rp_score_results(results, report.policy);
    rp_text_report_results(&report, results);
    file.reproducibility = rp_reproducibility_totals(arena, results);
    rp_print_reproducibility(report.out, file.reproducibility);
    rp_text_report_summary(&report, results, &score);
    rp_results earlier = {0};
    for (size_t i = 1; results.count > 1 && i <= results.count; i++)
        *RP_PUSH(arena, earlier) = results.items[i < results.count ? i : 1];
    rp_run_comparison changes = rp_compare_runs(arena, "old", earlier, results, report.policy);
    rp_changes_print(&report, &changes);
    file.changes = &changes;
    json_decref(rp_result_file_encode(&file));
    rp_assessment assessment = input.size % 5
                                   ? rp_assess_results(arena, results, report.policy)
                                   : rp_assess_changes(arena, results, &changes, report.policy);
    rp_junit_write(report.out, &assessment, "report");
    rp_html_write(report.out, &assessment, "report");
    rp_text_end(arena, &builder);
    return NULL;
}

rp_error *fuzz_matrix(rp_arena *arena, rp_bytes input)
{
    rp_sparse matrix;
    input.data = rp_copy(arena, input.data, input.size);
    RP_TRY(rp_matrix_market_read(arena, input, &matrix));
    RP_EACH (entry, matrix) {
        fuzz_require(entry->row < matrix.rows && entry->column < matrix.columns,
                     "entries are inside the matrix");
        fuzz_require(entry == matrix.items || entry[-1].row < entry->row ||
                         (entry[-1].row == entry->row && entry[-1].column < entry->column),
                     "entries are in order");
    }
    return NULL;
}

rp_error *fuzz_stacks(rp_arena *arena, rp_bytes input)
{
    rp_stack_entries entries;
    return rp_stacks_read(arena, fuzz_file(arena, input), &entries);
}

rp_error *fuzz_spool(rp_arena *arena, rp_bytes input)
{
    rp_capture capture;
    rp_digest pieces[] = {{{1}}, {{2}}, {{0}}, {{3}}};
    RP_TRY(rp_capture_read(arena, fuzz_file(arena, input),
                           (rp_digests){pieces, RP_COUNT(pieces), 0}, &capture));
    capture.recording.program.name = "captured";
    return rp_program_check(&capture.recording.program);
}
