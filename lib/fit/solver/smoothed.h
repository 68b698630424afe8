/* One set's score with the kink of each pair rounded off: |e| becomes a parabola where |e| is less
 * than a width. Near pairs are neighbours in sorted order, so the slope and the curvature take a
 * sort and a sliding window, and no pair is ever stored. */
#ifndef GA_SOLVE_SMOOTHED_H
#define GA_SOLVE_SMOOTHED_H

#include "lib/fit/linear.h"
#include "lib/fit/solver/dense.h"

struct ga_smoothed {
    const struct ga_linear_set *set;
    int count;                   /* of the rows that have weight; 0 if no pair has any */
    double scale;                /* from a sum over pairs to a score */
    struct ga_row_value *sorted; /* their residuals at the last trial */
    double *means;               /* by column */
    /* By row. */
    double *residuals;
    double *shift; /* of the residuals, along the direction being searched */
    /* The smoothed score's derivative by each residual. Whatever the residuals and the width, the
     * true score of any others is at least their product with this: it is a dual point. */
    double *pull;
    double *near_pull; /* the part that comes from near pairs */
};

/* False if out of memory; close it either way. */
GA_CHECKED bool ga_smoothed_open(struct ga_smoothed *smoothed, const struct ga_linear_set *set);
void ga_smoothed_close(struct ga_smoothed *smoothed);

void ga_smoothed_place(struct ga_smoothed *smoothed, const double *genes);
void ga_smoothed_aim(struct ga_smoothed *smoothed, const double *direction);

/* Sorts the residuals that lie `step` along the direction. */
void ga_smoothed_try(struct ga_smoothed *smoothed, double step);

/* The rest are of the last trial. The score is the true one. */
double ga_smoothed_score(const struct ga_smoothed *smoothed);
void ga_smoothed_find_pull(struct ga_smoothed *smoothed, double width);

/* Adds to the pull what the shift would, were the same pairs to stay near. That can push a pair's
 * slope past +-1; the result is by how much, at most. */
double ga_smoothed_extend_pull(struct ga_smoothed *smoothed, double width);

/* The sum of pull x residual, and of pull x shift. */
double ga_smoothed_support(const struct ga_smoothed *smoothed);
double ga_smoothed_slope(const struct ga_smoothed *smoothed);

/* Adds the genes' share of a derivative by row to a gradient. */
void ga_smoothed_add_gradient(const struct ga_smoothed *smoothed, const double *by_row,
                              double *gradient);

/* Adds the second derivative, times the width, to dense->triangle, which is by column. */
void ga_smoothed_curvature(const struct ga_smoothed *smoothed, double width,
                           struct ga_dense *dense);

#endif
