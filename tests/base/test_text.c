/* Lines, numbers, exponentials and JSON strings. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/maths.h"
#include "lib/base/text.h"
#include "lib/io/input.h"
#include "lib/io/json.h"
#include "tests/support/unit.h"

TEST(reals_are_read_whole_or_not_at_all) {
    const char *good[] = {"+60.0000", "-.5", "5.", "1.0D+02", "1e-3", "010"};
    const double values[] = {60, -0.5, 5, 100, 0.001, 10};
    double value = 0;
    for (int i = 0; i < 6; i++) {
        assert_true(ga_parse_real(good[i], &value));
        assert_near(value, values[i], 0);
    }
    const char *bad[] = {"",         "-",  ".",     "nan",   "inf",   "0x10",  "1,5", "1e",
                         "-1.5-2.5", "e5", " 1",    "1 ",    "1e999", "1.2.3", "+",   "--1",
                         "1d",       "d5", "1d2d3", "1e2d3", "1e1.5", ".e1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(ga_parse_real(bad[i], &value));
}

/* The C library is the judge of the short cuts, near powers of ten and at ties too. */
TEST(numbers_agree_with_printf_and_strtod) {
    struct ga_buffer out = {0};
    char text[64];
    for (int i = 0; i < 200000; i++) {
        double scale = pow(10, (double)(lrand48() % 24 - 7)) * (i % 2 ? -1 : 1);
        double choices[] = {drand48() * scale, (1 + (drand48() - 0.5) * 1e-6) * scale,
                            (double)(lrand48() % 4096) / 4096 * scale};
        float single = (float)choices[i % 3];
        out.size = 0;
        ga_print_float(&out, single);
        snprintf(text, sizeof text, "%.9g", (double)single);
        assert_string_equal(out.data, text);

        int digits = 1 + i % 17;
        snprintf(text, sizeof text, "%.*g", digits, choices[i % 3]);
        double value = 0;
        assert_true(ga_parse_real(text, &value));
        assert_near(value, strtod(text, NULL), 0);
        out.size = 0;
        ga_print_real(&out, value);
        assert_near(strtod(out.data, NULL), value, 0);
        snprintf(text, sizeof text, "%.15g", value);
        if (digits <= 15 && !strchr(text, 'e'))
            assert_string_equal(out.data, text);
    }
    ga_buffer_free(&out);
}

TEST(integers_are_read_whole_or_not_at_all) {
    int64_t value = 0;
    assert_true(ga_parse_integer("010", &value));
    assert_int_equal(value, 10);
    const char *bad[] = {"", "+", "1e3", "1.0", "1_000", "0x10", "9223372036854775808"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(ga_parse_integer(bad[i], &value));
}

TEST(reals_are_printed_short_and_exact) {
    struct ga_buffer out = {0};
    const double values[] = {0.1, 0.1 + 0.2, 1e-6, 298};
    for (int i = 0; i < 4; i++) {
        ga_print_real(&out, values[i]);
        ga_buffer_print(&out, " ");
    }
    assert_string_equal(out.data, "0.1 0.30000000000000004 1.0e-06 298 ");
    ga_buffer_free(&out);
}

static void assert_last_places(double found, double expected) {
    assert_near(found, expected, 3 * DBL_EPSILON * fabs(expected));
}

TEST(the_exponential_agrees_with_libm) {
    for (int i = 0; i < 100000; i++) {
        double x = ldexp(1400 * drand48() - 700, -(i % 40));
        double seam = (i % 2000 - 999.5) * M_LN2; /* where the power of two changes */
        assert_last_places(ga_natural_exp(x), exp(x));
        assert_last_places(ga_natural_exp(seam), exp(seam));
    }
    assert_near(ga_natural_exp(0), 1, 0);
    assert_near(ga_natural_exp(-1e300), 0, 0);
    assert_near(ga_natural_exp(-INFINITY), 0, 0);
    assert_true(isnan(ga_natural_exp(NAN)));
}

TEST(the_logarithm_agrees_with_libm) {
    for (int i = 0; i < 100000; i++) {
        double offset = ldexp(drand48() - 0.5, -(i % 52));
        const double values[] = {ldexp(1 + drand48(), i % 2097 - 1074), 1 + offset,
                                 M_SQRT2 + offset, M_SQRT1_2 + offset};
        for (int k = 0; k < 4; k++)
            assert_last_places(ga_natural_log(values[k]), log(values[k]));
    }
    assert_near(ga_natural_log(1), 0, 0);
    assert_last_places(ga_natural_log(DBL_MAX), log(DBL_MAX));
}

TEST(json_strings_are_always_valid) {
    struct ga_buffer out = {0};
    ga_json_print(&out, ga_json_text("\"\\\t\xCE\xB1 \xE9 \xC0\x80 \xED\xA0\x80"));
    assert_string_equal(
        out.data, "\"\\\"\\\\\\t\xCE\xB1 \xC3\xA9 \xC3\x80\xC2\x80 \xC3\xAD\xC2\xA0\xC2\x80\"");
    ga_buffer_free(&out);
}

static void assert_next_line(struct ga_input *input, const char *expected) {
    struct ga_error error;
    assert_true(ga_input_next(input, &error));
    assert_non_null(input->line);
    assert_string_equal(input->line, expected);
}

/* The reader takes 64 KiB at a time, so slide each ending across that boundary. */
TEST(line_endings_survive_block_boundaries) {
    static char first[65540];
    for (size_t length = 65528; length < sizeof first; length++) {
        memset(first, 'x', length);
        char path[] = "/tmp/gapipe-lines-XXXXXX";
        int file = mkstemp(path);
        assert_true(dprintf(file, "%s\r\nb\r\rc\nd", first) > 0 && close(file) == 0);

        struct ga_input input;
        struct ga_error error;
        assert_true(ga_input_open(&input, path, &error));
        unlink(path);
        const char *lines[] = {first, "b", "", "c", "d"};
        for (int i = 0; i < 5; i++)
            assert_next_line(&input, lines[i]);
        assert_true(ga_input_next(&input, &error) && !input.line);
        assert_int_equal(input.place.line, 5);
        ga_input_close(&input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_read_whole_or_not_at_all),
        cmocka_unit_test(numbers_agree_with_printf_and_strtod),
        cmocka_unit_test(integers_are_read_whole_or_not_at_all),
        cmocka_unit_test(reals_are_printed_short_and_exact),
        cmocka_unit_test(the_exponential_agrees_with_libm),
        cmocka_unit_test(the_logarithm_agrees_with_libm),
        cmocka_unit_test(json_strings_are_always_valid),
        cmocka_unit_test(line_endings_survive_block_boundaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
