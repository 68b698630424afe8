/* Random numbers and elementary functions, against published values and libm. */
#include "kernels/ops/random.h"
#include "lib/base/maths.h"
#include "tests/support/unit.h"

/* Known answers that Salmon et al. publish with Random123. */
TEST(philox_gives_the_published_answers) {
    struct ga_words zeros = ga_philox((struct ga_words){0, 0, 0, 0}, 0);
    const uint32_t from_zeros[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    assert_memory_equal(&zeros, from_zeros, sizeof zeros);

    struct ga_words pi = ga_philox(
        (struct ga_words){0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
    const uint32_t from_pi[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    assert_memory_equal(&pi, from_pi, sizeof pi);
}

TEST(elementary_functions_match_libm) {
    for (int i = 1; i < 10000; i++) {
        float unit = (float)i / 10000;
        float tiny = unit * 1e-6F;
        assert_near(ga_exp(-70 * unit) / expf(-70 * unit), 1, 2e-6);
        assert_near(ga_log(unit), logf(unit), 2e-6);
        assert_near(ga_log_complement(unit) / log1pf(-unit), 1, 2e-6);
        assert_near(ga_log_complement(tiny) / log1pf(-tiny), 1, 2e-6);
        assert_near(ga_cos(1.57F * unit), cosf(1.57F * unit), 1e-6);
    }
    assert_near(ga_exp(0), 1, 0);
    assert_near(ga_exp(-INFINITY), 0, 0);
}

TEST(cosine_in_degrees_matches_libm) {
    for (int i = -65000; i <= 65000; i++) {
        double degrees = 0.0997 * i;
        assert_near(ga_cos_degrees(degrees), cosl(degrees * acosl(-1) / 180), 2e-15);
    }
}

TEST(arctangent_matches_libm) {
    for (int i = -400; i <= 400; i++) {
        for (int j = -400; j <= 400; j++) {
            double y = i * i * i * 1.01e-5;
            double x = j * 0.37;
            long double expected = atan2l(y, x);
            assert_near(ga_atan2(y, x) - expected, 0, 0x1p-51 * fabs((double)expected));
        }
    }
    assert_near(ga_atan2(1, 1), atan2(1, 1), 0);
    assert_near(ga_atan2(-0.0, -1), atan2(0, -1), 0);
}

TEST(normal_draws_follow_the_normal_distribution) {
    const int draws = 400000;
    int below[7] = {0};
    for (int i = 0; i < draws; i++) {
        struct ga_stream stream =
            ga_stream_at((struct ga_occasion){5, 0, 0}, GA_FOR_SPAWNING, i, 0);
        float value = ga_draw_normal(&stream);
        for (int k = 0; k < 7; k++)
            below[k] += value < (float)(k - 3);
    }
    for (int k = 0; k < 7; k++) {
        double expected = erfc((3 - k) / sqrt(2)) / 2;
        assert_near((double)below[k] / draws, expected,
                    4 * sqrt(expected * (1 - expected) / draws));
    }
}

TEST(the_largest_word_stays_in_range) {
    struct ga_stream stream = {.unused = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0}, .left = 3};
    assert_int_equal(ga_draw_below(&stream, 2000), 1999);
    assert_true(ga_draw_unit(&stream) < 1);
    assert_true(isfinite(ga_draw_exponential(&stream)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_the_published_answers),
        cmocka_unit_test(elementary_functions_match_libm),
        cmocka_unit_test(cosine_in_degrees_matches_libm),
        cmocka_unit_test(arctangent_matches_libm),
        cmocka_unit_test(normal_draws_follow_the_normal_distribution),
        cmocka_unit_test(the_largest_word_stays_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
