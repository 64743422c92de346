#include "result/result_json.h"

#include "support/check.h"

/* Whether a table has exactly the keys of its definition in the schema, and so on downwards. */
static size_t check_keys(const rp_json_table *table, json_t *definition, json_t *definitions)
{
    size_t keys = 0;
    for (const rp_json_row *row = table->rows; row < table->rows + table->count; row++) {
        if (row->kind == RP_JSON_AS_MEMBERS) {
            keys += check_keys(row->table, definition, definitions);
            continue;
        }
        keys++;
        json_t *property = json_object_get(json_object_get(definition, "properties"), row->key);
        if (!property) fail_msg("the schema lacks %s", row->key);
        for (const char *name; !json_object_get(property, "properties") &&
                               !json_object_get(property, "enum") && property;)
            property = (name = rp_json_get_text(property, "$ref"))
                           ? json_object_get(definitions, name + sizeof "#/$defs")
                           : json_object_get(property, "items");
        if (row->table)
            assert_int_equal(check_keys(row->table, property, definitions),
                             json_object_size(json_object_get(property, "properties")));
        if (!row->names) continue;
        size_t first = !row->names[0];
        assert_int_equal(json_array_size(json_object_get(property, "enum")), row->value - first);
        RP_JSON_EACH (name, json_object_get(property, "enum"))
            assert_string_equal(json_string_value(name.value), row->names[first + name.at]);
    }
    return keys;
}

static void the_tables_and_the_schema_have_the_same_keys_and_names(void **state)
{
    json_t *schema = rp_json_own(*state, json_load_file("format/result.schema.json", 0, NULL));
    json_t *definitions = json_object_get(schema, "$defs"),
           *result = json_object_get(definitions, "result");
    assert_int_equal(check_keys(&rp_result_json, result, definitions),
                     json_object_size(json_object_get(result, "properties")));
}

static void a_copy_of_a_decoded_result_keeps_every_key_of_a_later_release(void **state)
{
    json_t *json = rp_json_own(
        *state,
        json_loads(
            "{\"archive\": null, \"name\": \"a\", \"target\": \"cpu\", \"host\": \"\", \"device\": "
            "null,"
            " \"verdict\": \"drift\", \"reason\": \"\", \"seconds\": {\"setup\": 0.0, \"run\": "
            "1.5},"
            " \"step\": 0, \"stored\": false, \"asked\": true, \"stack_changes\": [], \"cause\": "
            "\"fma\","
            " \"evidence\": [\"seen\"], \"disagrees\": {\"with\": 2, \"of\": 3}, \"later\": [1],"
            " \"outputs\": [{\"name\": \"y\", \"verdict\": \"drift\", \"sha256\": \"00\", "
            "\"varies\": false,"
            " \"bad\": 0, \"bad_nan\": 0, \"first_bad\": null, \"max_ulp\": 1, \"later\": {}}]}",
            0, NULL));
    rp_arena *brief = rp_arena_new();
    rp_result decoded = {0};
    rp_json_decode(brief, &rp_result_json, json, RP_KEEP_UNKNOWN_KEYS, &decoded);
    rp_result *copy = rp_result_copy(*state, &decoded);
    rp_arena_free(brief);
    assert_int_equal(copy->cause, RP_CAUSE_SKIP_ASKED);
    assert_int_equal(copy->finding.diagnosis, RP_DIAGNOSIS_FMA);
    assert_true(json_equal(rp_json_own(*state, rp_json_encode(&rp_result_json, copy)), json));
}

static void a_verdict_only_gets_worse(void **state)
{
    rp_result *result = rp_result_new(*state);
    assert_true(rp_verdict_fails(result->verdict));
    rp_result_raise(result, RP_VERDICT_DRIFT, "moved");
    rp_result_raise(result, RP_VERDICT_IDENTICAL, "");
    assert_int_equal(result->verdict, RP_VERDICT_DRIFT);
    rp_result_fail(result, rp_fail(RP_COMPILE, "k.hip:1: error\nmore"));
    assert_int_equal(result->verdict, RP_VERDICT_ERROR);
    assert_int_equal(result->cause, RP_CAUSE_COMPILE_ERROR);
    assert_string_equal(result->reason, "k.hip:1: error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_tables_and_the_schema_have_the_same_keys_and_names),
        ARENA_TEST(a_copy_of_a_decoded_result_keeps_every_key_of_a_later_release),
        ARENA_TEST(a_verdict_only_gets_worse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
