/* cmocka, with what it needs before it, and the helpers that unit tests share. */
#ifndef GA_TESTS_UNIT_H
#define GA_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_near(found, expected, tolerance)                                                    \
    check_near((double)(found), (double)(expected), tolerance, __FILE__, __LINE__)

static inline void check_near(double found, double expected, double tolerance, const char *file,
                              int line) {
    if (!(fabs(found - expected) <= tolerance)) {
        print_error("%.12g is not within %g of %.12g\n", found, tolerance, expected);
        _fail(file, line);
    }
}

#endif
