#include "lib/fit/statistics/noise.h"

#include <stdlib.h>

/* Deviations are clipped at this multiple of this quantile: 2.5 standard deviations of a normal.
 * Their root mean square then stays near the rank estimate's own scale, 1 / (sqrt(12) x the
 * integral of the squared density), even where the tails are heavy. */
static const double clip_quantile = 0.8;
static const double clip_multiple = 1.95;
static const double normal_clipped_variance = 0.9776;
static const double normal_mean_pair_error = 1.1284;

/* With fewer differences left than these, a set borrows from the others, and they from the
 * fallback. */
static const double enough_for_a_set = 10;
static const double enough_in_all = 3;

/* Exact data must not make the curvature infinite, or swamp that of other sets. */
static const double least_noise = 1e-9;
static const double least_share_of_pool = 1e-3;

/* NAN if out of memory. */
static double clipped_spread(const double *sizes, const double *weights, int count) {
    struct ga_row_value *sorted = ga_sorted_values(sizes, count);
    if (!sorted)
        return NAN;
    double total = 0;
    for (int row = 0; row < count; row++)
        total += ga_row_weight(weights, row);
    double below = 0;
    double clip = INFINITY;
    double squares = 0;
    for (int k = 0; k < count; k++) {
        double weight = ga_row_weight(weights, sorted[k].row);
        double size = fmin(sorted[k].value, clip);
        squares += weight * size * size;
        below += weight;
        if (isinf(clip) && below > clip_quantile * total)
            clip = clip_multiple * size;
    }
    free(sorted);
    return sqrt(squares / total / normal_clipped_variance);
}

static double residual_spread(const struct ga_linear_set *set, const double *genes) {
    double *sizes = calloc((size_t)set->rows, sizeof *sizes);
    if (!sizes)
        return NAN;
    ga_linear_residuals(set, genes, sizes);
    double median = ga_median(sizes, set->row_weights, set->rows);
    for (int row = 0; row < set->rows; row++)
        sizes[row] = fabs(sizes[row] - median);
    double spread = isnan(median) ? NAN : clipped_spread(sizes, set->row_weights, set->rows);
    free(sizes);
    return spread;
}

bool ga_measure_spread(struct ga_set_noise *own, const struct ga_linear_set *set,
                       const double *genes, const double *centre, double held_out) {
    double squares = 0;
    for (int row = 0; row < set->rows; row++)
        squares += ga_row_weight(set->row_weights, row) * ga_row_weight(set->row_weights, row);
    own->differences = 2 * ga_pair_weight(set->row_weights, set->rows) / squares;
    own->spread = residual_spread(set, genes);
    double unfitted = ga_linear_set_score(set, centre);
    own->fallback = fmin(unfitted, held_out) / set->weight / normal_mean_pair_error;
    return !isnan(own->spread + unfitted);
}

static double differences_left(const struct ga_set_noise *set) {
    return fmax(0, set->differences - set->spent);
}

static double sum_of_squares(const struct ga_set_noise *set) {
    return set->differences * set->spread * set->spread;
}

/* Student's 97.5% point over the normal one, to 3% from 2 degrees of freedom up. */
static double student_factor(double freedom) {
    return 1 + 1.2 / freedom + 2.4 / (freedom * freedom);
}

void ga_estimate_noise(struct ga_set_noise *sets, int count) {
    double differences = 0;
    double left = 0;
    double squares = 0;
    double fallback = 0;
    for (int i = 0; i < count; i++) {
        differences += sets[i].differences;
        left += differences_left(&sets[i]);
        squares += sum_of_squares(&sets[i]);
        fallback += sets[i].differences * sets[i].fallback * sets[i].fallback;
    }
    double freedom = fmax(left, enough_in_all);
    double pool =
        differences > 0 ? (squares + (freedom - left) * fallback / differences) / freedom : 0;
    for (int i = 0; i < count; i++) {
        double own = differences_left(&sets[i]);
        double borrowed = fmax(0, enough_for_a_set - own);
        double noise = sqrt((sum_of_squares(&sets[i]) + borrowed * pool) / (own + borrowed));
        noise *= student_factor(fmin(freedom, own + borrowed));
        sets[i].noise = fmax(noise, fmax(least_noise, least_share_of_pool * sqrt(pool)));
    }
}
