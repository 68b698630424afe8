/* Arithmetic that gives the same bits on every machine. */
#ifndef GA_BASE_MATHS_H
#define GA_BASE_MATHS_H

#include "kernels/ops/op.h"

/* --- Trigonometry */

#define GA_PI 3.141592653589793
#define GA_DEGREES_PER_RADIAN 57.29577951308232

double ga_cos_degrees(double degrees);
double ga_sin_degrees(double degrees);

/* The angle of the point (x, y) in radians, from -pi to pi, with a relative error below
 * 2^-51. Both arguments are finite, and the sign of a zero is ignored. 0 at the origin. */
double ga_atan2(double y, double x);

/* --- Exponentials, with a relative error of a few units in the last place */

double ga_natural_exp(double x); /* for x below 700 */
double ga_natural_log(double x); /* for x above 0 */

/* --- Vectors */

/* The order of the sum is spelt out, so compilers may use SIMD and still give the same bits. */
GA_OP double ga_dot(const double *a, const double *b, int count) {
    double sums[4] = {0, 0, 0, 0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

GA_OP void ga_add_multiple(double *restrict sum, double factor, const double *restrict x,
                           int count) {
    for (int i = 0; i < count; i++)
        sum[i] += factor * x[i];
}

/* --- Sorting */

/* A real, and where it came from. */
struct ga_row_value {
    double value;
    int row;
};

/* Ascending and stable, and quickest on items that are nearly in order. `spare` has room for
 * `count` more. */
void ga_sort_values(struct ga_row_value *items, struct ga_row_value *spare, int count);

/* The values in ascending order, for the caller to free. NULL if out of memory. */
struct ga_row_value *ga_sorted_values(const double *values, int count);

#endif
