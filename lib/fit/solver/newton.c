#include "lib/fit/solver/solver.h"

#include <stdlib.h>

#include "lib/base/maths.h"

enum { MOST_STEPS_PER_WIDTH = 100, MOST_TRIALS = 60, MOST_FAILED_PROOFS = 2 };
enum { FEWEST_COASTS = 8, MOST_COASTS = 60 };
static const double narrowing = 0.25;

struct descent {
    struct ga_newton *newton;
    struct ga_landscape *land;
    struct ga_accuracy accuracy;
    int count; /* of genes */
    double *best;
    struct ga_minimum minimum;
    double scale;   /* what the gap is relative to */
    double spread;  /* the mean pair error, at best */
    double noise;   /* differences in the objective below this are rounding */
    double damping; /* times spread */
    double ridge;
};

bool ga_newton_open(struct ga_newton *newton, const struct ga_linear_fit *fit, int threads) {
    *newton = (struct ga_newton){.genes = calloc(5 * (size_t)fit->genes, sizeof(double))};
    if (!newton->genes)
        return false;
    newton->direction = newton->genes + fit->genes;
    newton->trial = newton->direction + fit->genes;
    newton->last_direction = newton->trial + fit->genes;
    newton->last_gradient = newton->last_direction + fit->genes;
    return ga_landscape_open(&newton->land, fit, threads);
}

void ga_newton_close(struct ga_newton *newton) {
    ga_landscape_close(&newton->land);
    free(newton->genes);
    *newton = (struct ga_newton){0};
}

/* Keeps the nearest allowed point to `step` along the direction, if it is the best so far. */
static void consider(struct descent *descent, double step) {
    struct ga_newton *newton = descent->newton;
    size_t bytes = (size_t)descent->count * sizeof(double);
    memcpy(newton->trial, newton->genes, bytes);
    ga_add_multiple(newton->trial, step, newton->direction, descent->count);
    ga_confine_terms(descent->land->fit, descent->land->fit->limit, newton->trial);
    double objective = ga_landscape_objective(descent->land, newton->trial);
    if (objective < descent->minimum.objective) {
        descent->minimum.objective = objective;
        double typical = fmax(ga_landscape_typical(descent->land, newton->trial), 1e-4 * objective);
        descent->scale = descent->accuracy.proven ? objective : fmin(objective, typical);
        descent->spread = objective / descent->land->total_weight;
        memcpy(descent->best, newton->trial, bytes);
    }
}

/* With the last factor: the move that would cancel a gradient. */
static void find_direction(struct descent *descent, const double *gradient) {
    double *direction = descent->newton->direction;
    memcpy(direction, gradient, (size_t)descent->count * sizeof *direction);
    ga_gram_solve(&descent->land->gram, direction);
    for (int g = 0; g < descent->count; g++)
        direction[g] = ga_is_zeroed(descent->land, g) ? 0 : -direction[g];
}

/* The slope along a line only rises, so this brackets its zero and closes in by false position. */
static double search_line(struct descent *descent, double first_slope) {
    struct ga_newton *newton = descent->newton;
    double steps[2] = {0, INFINITY};
    double slopes[2] = {first_slope, 0};
    double step = 1;
    for (int trial = 0, last_side = -1; trial < MOST_TRIALS; trial++) {
        double slope = ga_landscape_slope(descent->land, newton->genes, newton->direction, step);
        if (slope >= 0.25 * first_slope && slope <= -0.02 * first_slope)
            return step;
        int side = slope > 0;
        if (side == last_side)
            slopes[!side] /= 2;
        last_side = side;
        steps[side] = step;
        slopes[side] = slope;
        step = isinf(steps[1])
                   ? 4 * step
                   : steps[0] + (steps[1] - steps[0]) * slopes[0] / (slopes[0] - slopes[1]);
        if (!(step > steps[0] && step < steps[1]) || step > 1e6)
            break;
    }
    return steps[0];
}

static double tolerance(const struct descent *descent) {
    return descent->accuracy.gap * descent->scale + descent->noise;
}

static bool suffices(const struct descent *descent, double bound) {
    return bound >= fmin(descent->minimum.objective - tolerance(descent), descent->accuracy.cutoff);
}

/* After a Newton step, the curvature differs by only the few pairs that came near or parted. Where
 * a new factor is dear, conjugate gradients (Polak and Ribiere's) on the old one make up for those,
 * for about as long as the factor would take, or until a step gains less than `least_gain`. */
static void coast(struct descent *descent, double last_gain, double least_gain) {
    struct ga_landscape *land = descent->land;
    struct ga_newton *newton = descent->newton;
    int count = descent->count;
    int steps = (int)fmin(ga_landscape_steps_per_factor(land), MOST_COASTS);
    for (int i = 0; steps >= FEWEST_COASTS && i < steps; i++) {
        memcpy(newton->last_direction, newton->direction, (size_t)count * sizeof(double));
        memcpy(newton->last_gradient, land->gradient, (size_t)count * sizeof(double));
        ga_landscape_survey(land, newton->genes);
        find_direction(descent, land->gradient);
        double gain = -ga_dot(land->gradient, newton->direction, count);
        double share = (gain + ga_dot(newton->last_gradient, newton->direction, count)) / last_gain;
        ga_add_multiple(newton->direction, fmax(share, 0), newton->last_direction, count);
        double slope = ga_dot(land->gradient, newton->direction, count);
        if (!(slope < 0 && gain > 0))
            return;
        ga_landscape_aim(land, newton->direction);
        double step = search_line(descent, slope);
        ga_add_multiple(newton->genes, step, newton->direction, count);
        if (-slope * step < least_gain)
            return;
        last_gain = gain;
    }
}

/* Takes Newton steps at one width: until they gain little beside the smoothing's own error or, if
 * `fully`, until the bound is what it should be. Leaves the genes surveyed and the factor made. */
static void settle(struct descent *descent, bool fully) {
    struct ga_landscape *land = descent->land;
    struct ga_newton *newton = descent->newton;
    for (int steps = 0, idle = 0;; steps++) {
        ga_landscape_survey(land, newton->genes);
        ga_landscape_factor(land, newton->genes, descent->damping / descent->spread,
                            descent->ridge);
        find_direction(descent, land->gradient);
        double gain = -ga_dot(land->gradient, newton->direction, descent->count);
        double error = fmax(fabs(land->objective - land->hoped_bound), tolerance(descent));
        if (!fully && gain <= 0.03 * error)
            return;
        ga_landscape_aim(land, newton->direction);
        double bound = fully ? ga_landscape_bound(land, newton->genes) : 0;
        descent->minimum.bound = fmax(descent->minimum.bound, bound);
        if ((fully &&
             (land->hoped_bound - bound <= 0.1 * tolerance(descent) || suffices(descent, bound))) ||
            !(gain > 0) || steps == MOST_STEPS_PER_WIDTH || idle == 4)
            return;
        idle += gain <= 1e-6 * tolerance(descent);
        double step = search_line(descent, -gain);
        ga_add_multiple(newton->genes, step, newton->direction, descent->count);
        coast(descent, gain, fully ? 1e-7 * tolerance(descent) : 1e-4 * error);
        if (step > 0.7)
            descent->damping = fmax(descent->damping * 0.1, 1e-9);
        else if (step < 0.3)
            descent->damping = fmin(descent->damping * 4, 1);
    }
}

/* While the near pairs stay the same, the minimum moves in a line as the width shrinks. The end of
 * that line is the exact optimum, once they are the right pairs. */
static void extrapolate(struct descent *descent) {
    find_direction(descent, descent->land->width_slope);
    consider(descent, 0);
    consider(descent, 1);
}

static void narrow(struct descent *descent) {
    struct ga_landscape *land = descent->land;
    struct ga_newton *newton = descent->newton;
    for (int g = 0; g < descent->count; g++)
        newton->direction[g] *= 1 - narrowing;
    land->width = narrowing * fmin(land->width, 4 * descent->spread);
    ga_landscape_survey(land, newton->genes);
    double slope = ga_dot(land->gradient, newton->direction, descent->count);
    ga_landscape_aim(land, newton->direction);
    if (slope < 0)
        ga_add_multiple(newton->genes, search_line(descent, slope), newton->direction,
                        descent->count);
}

static void descend(struct descent *descent) {
    struct ga_landscape *land = descent->land;
    double narrowest = 1e-3 * descent->noise / land->total_weight;
    for (int failures = 0; !suffices(descent, descent->minimum.bound) && land->width > narrowest &&
                           failures < MOST_FAILED_PROOFS;) {
        settle(descent, false);
        extrapolate(descent);
        bool hopeful = suffices(descent, land->hoped_bound);
        /* A hope is worth little while the smoothing itself is coarse. */
        if (hopeful && !descent->accuracy.proven &&
            land->objective - land->hoped_bound <= 10 * tolerance(descent))
            return;
        if (hopeful && descent->accuracy.proven) {
            settle(descent, true);
            extrapolate(descent);
            failures += suffices(descent, land->hoped_bound);
        }
        if (!suffices(descent, descent->minimum.bound))
            narrow(descent);
    }
}

struct ga_minimum ga_minimise(struct ga_newton *newton, struct ga_accuracy accuracy,
                              double *genes) {
    struct ga_landscape *land = &newton->land;
    struct descent descent = {.newton = newton,
                              .land = land,
                              .accuracy = accuracy,
                              .count = land->fit->genes,
                              .minimum = {INFINITY, 0}};
    descent.best = genes;
    for (int g = 0; g < descent.count; g++) {
        newton->genes[g] = ga_is_zeroed(land, g) ? 0 : genes[g];
        newton->direction[g] = 0;
    }
    consider(&descent, 0);
    if (land->total_weight == 0)
        return descent.minimum;
    descent.noise = 1e-13 * descent.minimum.objective;
    /* A ridge keeps undetermined directions still, but it also hides those that the data barely
     * determine. If that spoils the proof, start again with less. */
    static const double ridges[] = {1e-9, 1e-12, 1e-15};
    for (int attempt = 0; attempt < (accuracy.proven ? 3 : 1); attempt++) {
        bool warm = accuracy.warm && attempt == 0;
        land->width = warm ? fmin(4 * land->width, descent.spread) : descent.spread;
        descent.damping = 0.01;
        descent.ridge = ridges[attempt];
        memcpy(newton->genes, genes, (size_t)descent.count * sizeof *genes);
        descend(&descent);
        if (suffices(&descent, descent.minimum.bound + 10 * tolerance(&descent)))
            break;
    }
    descent.minimum.bound = fmin(descent.minimum.bound, descent.minimum.objective);
    return descent.minimum;
}
