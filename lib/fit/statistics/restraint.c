#include "lib/fit/statistics/statistics.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/fit/solver/solver.h"

/* These, and `firm`, are for sets of weight 1. */
static const double strengths[] = {10,    3,     1,    0.3,  0.1,  0.03, 0.01,
                                   0.003, 0.001, 3e-4, 1e-4, 3e-5, 1e-5};
enum { STRENGTHS = sizeof strengths / sizeof *strengths };

static const double firm = 0.01;

/* A job's restraint is at most 1e6. */
static const double smallest_unit = 1e-30;
static const double largest_unit = 1e5;

static double unit_of(const struct ga_linear_fit *fit) {
    double total = 0;
    int count = 0;
    for (int i = 0; i < fit->set_count; i++) {
        total += fit->sets[i].weight;
        count += fit->sets[i].weight > 0;
    }
    double mean = count > 0 ? fmin(fmax(total / count, smallest_unit), largest_unit) : 1;
    double unit = 1;
    while (mean > sqrt(10) * unit)
        unit *= 10;
    while (mean * sqrt(10) < unit)
        unit /= 10;
    return unit;
}

double ga_scaled_restraint(const struct ga_linear_fit *fit, double strength) {
    char text[16]; /* by way of its one digit, to be exactly what a job would say */
    ga_format(text, sizeof text, "%.0e", strength * unit_of(fit));
    return ga_strtod(text, NULL);
}

struct trial {
    struct ga_folds folds;
    double *errors; /* strengths x rows */
    bool *done;     /* by fold */
};

/* From strong to weak, each fit starting at the last, and none at one that saw the fold. */
static void try_fold(void *context, int fold, int thread) {
    (void)thread;
    struct trial *trial = context;
    const struct ga_linear_fit *fit = trial->folds.fit;
    struct ga_part part;
    struct ga_newton newton = {0};
    double *genes = calloc((size_t)fit->genes, sizeof *genes);
    bool ok = ga_part_without_fold(&part, &trial->folds, fold) && genes &&
              ga_newton_open(&newton, &part.fit, 1);
    if (ok)
        memcpy(genes, fit->centre, (size_t)fit->genes * sizeof *genes);
    for (int s = 0; ok && s < STRENGTHS; s++) {
        newton.land.restraint = ga_scaled_restraint(fit, strengths[s]);
        ga_minimise(&newton, (struct ga_accuracy){.gap = 1e-3, .cutoff = INFINITY, .warm = s > 0},
                    genes);
        ok = ga_folds_predict(&trial->folds, fold, genes,
                              trial->errors + (size_t)s * trial->folds.rows);
    }
    trial->done[fold] = ok;
    ga_newton_close(&newton);
    ga_part_free(&part);
    free(genes);
}

static double total_of(const double *shares, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += shares[i];
    return total;
}

/* The standard error of the difference between two totals, as for any mean over pairs. */
static double chance_difference(const struct ga_linear_fit *fit, const double *one,
                                const double *other) {
    double squares = 0;
    for (int i = 0; i < fit->set_count; i++) {
        const struct ga_linear_set *set = &fit->sets[i];
        size_t rows = (size_t)set->rows;
        double weight = set->row_weights ? total_of(set->row_weights, rows) : set->rows;
        double mean = weight > 0 ? (total_of(one, rows) - total_of(other, rows)) / weight : 0;
        for (int row = 0; row < set->rows; row++) {
            double excess = *one++ - *other++ - mean * ga_row_weight(set->row_weights, row);
            squares += excess * excess;
        }
    }
    return 2 * sqrt(squares);
}

/* A weak restraint lets amplitudes run away, and near-copies of a conformer in other folds hide
 * that. So one weaker than `firm` must beat the stronger ones by more than chance. */
static double pick(const struct trial *trial) {
    const struct ga_linear_fit *fit = trial->folds.fit;
    size_t rows = trial->folds.rows;
    double *shares = trial->errors;
    const double *best_shares = shares;
    int best = 0;
    for (int s = 0; s < STRENGTHS; s++) {
        const double *own = shares;
        for (int i = 0; i < fit->set_count; shares += fit->sets[i++].rows)
            if (!ga_share_out_score(&fit->sets[i], shares))
                return NAN;
        double margin = strengths[s] < firm ? chance_difference(fit, own, best_shares) : 0;
        if (total_of(own, rows) + margin < total_of(best_shares, rows)) {
            best = s;
            best_shares = own;
        }
    }
    return ga_scaled_restraint(fit, strengths[best]);
}

static double choose(const struct ga_linear_fit *fit, struct ga_pool *pool) {
    struct trial trial = {0};
    bool ok = ga_folds_deal(&trial.folds, fit);
    trial.errors = calloc(STRENGTHS * trial.folds.rows, sizeof *trial.errors);
    trial.done = calloc((size_t)trial.folds.count, sizeof *trial.done);
    ok = ok && trial.errors && trial.done;
    if (ok && pool)
        ga_pool_run(pool, try_fold, &trial, trial.folds.count);
    for (int fold = 0; ok && fold < trial.folds.count; fold++) {
        if (!pool)
            try_fold(&trial, fold, 0);
        ok = trial.done[fold];
    }
    double strength = ok ? pick(&trial) : NAN;
    free(trial.folds.fold_of);
    free(trial.errors);
    free(trial.done);
    return strength;
}

/* Thousands of rows leave little for a restraint to do, and more would only take time. */
double ga_choose_restraint(const struct ga_linear_fit *fit, struct ga_pool *pool) {
    struct ga_linear_fit sample;
    double strength = ga_sample_fit(&sample, fit) ? choose(&sample, pool) : NAN;
    ga_linear_sets_free(sample.sets, sample.set_count);
    return strength;
}
