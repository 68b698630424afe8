#include "lib/solve/noise.h"

#include <stdlib.h>

/* This quantile of |error| is within a tenth of the rank estimate's own scale, 1 / (sqrt(12) x the
 * integral of the squared density), for uniform, normal, Laplace and Student's t (3) errors. */
static const double quantile = 0.8;
static const double normal_quantile = 1.2816;
static const double normal_mean_pair_error = 1.1284;

/* With fewer differences left than these, a set borrows from the others, and they from the
 * fallback. */
static const double enough_for_a_set = 10;
static const double enough_in_all = 3;

/* Exact data must not make the curvature infinite, or swamp that of other sets. */
static const double least_noise = 1e-9;
static const double least_share_of_pool = 1e-3;

double ga_robust_spread(const double *deviations, const double *weights, int count) {
    double *sizes = calloc((size_t)count, sizeof *sizes);
    double wanted = 0;
    for (int row = 0; sizes && row < count; row++) {
        sizes[row] = fabs(deviations[row]);
        wanted += quantile * ga_row_weight(weights, row);
    }
    struct ga_row_value *sorted = sizes ? ga_sorted_values(sizes, count) : NULL;
    double spread = NAN;
    for (int k = 0; sorted && k < count && wanted > 1e-9; k++) {
        wanted -= ga_row_weight(weights, sorted[k].row);
        spread = sorted[k].value / normal_quantile;
    }
    free(sizes);
    free(sorted);
    return spread;
}

static double residual_spread(const struct ga_linear_set *set, const double *genes) {
    double *residuals = calloc((size_t)set->rows, sizeof *residuals);
    if (!residuals)
        return NAN;
    ga_linear_residuals(set, genes, residuals);
    double median = ga_median(residuals, set->row_weights, set->rows);
    for (int row = 0; row < set->rows; row++)
        residuals[row] -= median;
    double spread = isnan(median) ? NAN : ga_robust_spread(residuals, set->row_weights, set->rows);
    free(residuals);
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
