/* The schedule of records, and the stall rule. */
#include "lib/engine/population/population.h"
#include "tests/support/unit.h"

TEST(records_thin_out_as_documented) {
    const int expected[][2] = {{0, 0},    {1, 10},    {20, 200},  {21, 220}, {30, 400},
                               {31, 450}, {42, 1000}, {43, 1100}, {52, 2000}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_int_equal(ga_recorded_generation(expected[i][0]), expected[i][1]);
        assert_int_equal(ga_records_until(expected[i][1]), expected[i][0] + 1);
        assert_int_equal(ga_records_until(expected[i][1] - 1), expected[i][0]);
    }
    assert_in_range(ga_records_until(GA_MOST_GENERATIONS), 200, 250);
}

/* Island 1 gains a thousandth each generation until `last_gain`; island 0 stays behind. */
static int stall_generation(int last_gain, struct ga_stall_rule rule) {
    struct ga_history history = {.islands = 2};
    int generation = 0;
    do {
        generation = ga_recorded_generation(history.records);
        double *best = ga_history_append(&history);
        best[0] = 500;
        best[1] = 100 - 0.001 * ga_min(generation, last_gain);
    } while (!ga_history_stalled(&history, rule));
    ga_history_free(&history);
    return generation;
}

TEST(a_run_stalls_after_its_patience_or_a_fifth_of_its_length) {
    assert_int_equal(stall_generation(0, (struct ga_stall_rule){100, 1e-6}), 100);
    assert_int_equal(stall_generation(50, (struct ga_stall_rule){100, 1e-6}), 150);
    assert_int_equal(stall_generation(50, (struct ga_stall_rule){30, 0}), 80);
    assert_int_equal(stall_generation(4000, (struct ga_stall_rule){100, 1e-6}), 5000);
    assert_int_equal(stall_generation(4000, (struct ga_stall_rule){100, 0.002}), 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_thin_out_as_documented),
        cmocka_unit_test(a_run_stalls_after_its_patience_or_a_fifth_of_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
