/* Taylor series, in basic operations alone. The last bit of libm's cos and atan2 differs between C
 * libraries and processors, and would reach the results. */
#include "lib/base/maths.h"

#include <math.h>

double ga_cos_degrees(double degrees) {
    double angle = fmod(fabs(degrees), 360); /* exact, as are the folds below */
    if (angle > 180)
        angle = 360 - angle;
    /* cos(a) = sin(x) = x - x^3/3! + ... - x^23/23!, where x is 90 - a in radians. */
    double x = (90 - angle) * 0.017453292519943295;
    double series = 1;
#pragma GCC unroll 16
    for (int k = 23; k > 1; k -= 2)
        series = 1 - series * (x * x * (1.0 / (k * (k - 1))));
    return x * series;
}

double ga_sin_degrees(double degrees) {
    return ga_cos_degrees(degrees - 90);
}

/* For a tangent from 0 to 1: atan(t) = atan(c) + atan((t - c) / (1 + t c)), where c is the multiple
 * of 1/8 just below t, so that the series is short and the sum cancels nothing. */
static double arctangent(double tangent) {
    static const double at_eighths[] = {0.0,
                                        0.12435499454676144,
                                        0.24497866312686414,
                                        0.35877067027057225,
                                        0.4636476090008061,
                                        0.5585993153435624,
                                        0.6435011087932844,
                                        0.7188299996216245,
                                        0.7853981633974483};
    int eighths = (int)(8 * tangent);
    double below = eighths / 8.0;
    double x = (tangent - below) / (1 + tangent * below);
    double series = 0;
#pragma GCC unroll 16
    for (int k = 17; k > 1; k -= 2)
        series = x * x * (1.0 / k - series);
    return at_eighths[eighths] + (x - x * series);
}

double ga_atan2(double y, double x) {
    double rise = fabs(y);
    double run = fabs(x);
    double angle = 0;
    if (rise > run)
        angle = GA_PI / 2 - arctangent(run / rise);
    else if (run > 0)
        angle = arctangent(rise / run);
    if (x < 0)
        angle = GA_PI - angle;
    return y < 0 ? -angle : angle;
}

/* ln 2, in two parts of which the first has few enough bits for its multiples to be exact. */
static const double ln2_high = 0x1.62e42feep-1;
static const double ln2_low = 0x1.a39ef35793c76p-33;

/* e^x = 2^k e^r, with |r| at most ln(2) / 2. */
double ga_natural_exp(double x) {
    if (x < -700)
        return 0;
    double k = rint(x / ln2_high);
    double rest = (x - k * ln2_high) - k * ln2_low;
    double series = 1;
#pragma GCC unroll 16
    for (int n = 13; n > 0; n--)
        series = 1 + series * (rest * (1.0 / n));
    return isnan(x) ? x : ldexp(series, (int)k);
}

/* ln(2^k m) = k ln 2 + 2 atanh((m - 1) / (m + 1)), with m within a factor of sqrt(2) of 1. */
double ga_natural_log(double x) {
    int k = 0;
    double m = frexp(x, &k);
    if (m < M_SQRT1_2) {
        m *= 2;
        k--;
    }
    double z = (m - 1) / (m + 1);
    double series = 0;
#pragma GCC unroll 16
    for (int n = 21; n > 0; n -= 2)
        series = 2.0 / n + series * (z * z);
    return k * ln2_high + (k * ln2_low + series * z);
}
