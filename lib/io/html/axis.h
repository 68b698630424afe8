/* The range of a plot's axis, and its ticks. */
#ifndef GA_PAGE_AXIS_H
#define GA_PAGE_AXIS_H

#include "lib/base/error.h"
#include "lib/io/html/numerals.h"

enum { GA_MOST_TICKS = 12 };

/* Starts as GA_EMPTY_RANGE. */
struct ga_range {
    double low, high;
};

#define GA_EMPTY_RANGE ((struct ga_range){INFINITY, -INFINITY})

struct ga_axis {
    const char *label; /* with its unit */
    struct ga_range range;
    bool logarithmic;
    double step; /* between ticks; 0 picks a round one */
};

struct ga_ticks {
    int count;
    double values[GA_MOST_TICKS];
    struct ga_numeral labels[GA_MOST_TICKS];
};

void ga_range_include(struct ga_range *range, double value);

/* Includes the values, less any that lie so far from the rest that they would squash them. */
void ga_range_include_bulk(struct ga_range *range, const double *values, int count);

/* With a small margin at each end, and at least `least` wide. */
struct ga_range ga_range_padded(struct ga_range range, double least);

/* 0 at the low end of the axis, and 1 at the high end. */
double ga_axis_fraction(const struct ga_axis *axis, double value);

/* About `wanted` ticks, which is at most GA_MOST_TICKS / 2. */
struct ga_ticks ga_axis_ticks(const struct ga_axis *axis, int wanted);

#endif
