/* Device auto: how much work it expects, and when it looks for a GPU. */
#include "lib/engine/job/job.h"
#include "lib/engine/search/search.h"
#include "tests/support/unit.h"

TEST(a_run_that_may_stop_by_itself_is_expected_to) {
    struct ga_settings settings = ga_default_settings();
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 250);
    assert_int_equal(ga_expected_generations(&settings, 300, 300), 60);
    assert_int_equal(ga_expected_generations(&settings, 500, 300), 200);
    assert_int_equal(ga_expected_generations(&settings, 900, 300), 100); /* the epoch ends */
    assert_int_equal(ga_expected_generations(&settings, 50, 0), 950);
    settings.generations = 800;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 750);
    settings.target = 1;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 250);
    settings.shards = 2;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 750);
}

static bool looks_for_a_gpu(double core_seconds, double gpu_seconds) {
    struct ga_hardware hardware = {.threads = 1};
    struct ga_error reason;
    struct ga_error error;
    assert_true(ga_choose_device_for(GA_DEVICE_AUTO,
                                     (struct ga_effort){core_seconds, gpu_seconds, 0}, 0, &hardware,
                                     &reason, &error));
    return strstr(reason.message, "too little work") == NULL;
}

TEST(a_gpu_must_repay_its_start) {
    assert_false(looks_for_a_gpu(0.05, 0.001));
    assert_true(looks_for_a_gpu(10, 0.1));
    assert_false(looks_for_a_gpu(10, 100));
    assert_false(looks_for_a_gpu(1e6, INFINITY));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_that_may_stop_by_itself_is_expected_to),
        cmocka_unit_test(a_gpu_must_repay_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
