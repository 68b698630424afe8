#include "lib/solve/restraint.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/solve/folds.h"
#include "lib/solve/newton.h"

static const double strengths[] = {10,    3,     1,    0.3,  0.1,  0.03, 0.01,
                                   0.003, 0.001, 3e-4, 1e-4, 3e-5, 1e-5};
enum { STRENGTHS = sizeof strengths / sizeof *strengths };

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
              ga_newton_open(&newton, &part.fit);
    if (ok)
        memcpy(genes, fit->centre, (size_t)fit->genes * sizeof *genes);
    for (int s = 0; ok && s < STRENGTHS; s++) {
        newton.land.restraint = strengths[s];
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

static double total_error(const struct ga_linear_fit *fit, const double *errors) {
    double total = 0;
    for (int i = 0; i < fit->set_count; i++) {
        const struct ga_linear_set *set = &fit->sets[i];
        total += set->weight * ga_mean_pair_error(errors, set->row_weights, set->rows);
        errors += set->rows;
    }
    return total;
}

static double pick(const struct trial *trial) {
    double errors[STRENGTHS];
    double least = INFINITY;
    for (int s = 0; s < STRENGTHS; s++) {
        errors[s] = total_error(trial->folds.fit, trial->errors + (size_t)s * trial->folds.rows);
        if (isnan(errors[s]))
            return NAN;
        least = fmin(least, errors[s]);
    }
    int s = 0;
    double slack = getenv("SLACK") ? atof(getenv("SLACK")) : 1.01;
    while (errors[s] > slack * least)
        s++;
    return strengths[s];
}

double ga_choose_restraint(const struct ga_linear_fit *fit, struct ga_pool *pool) {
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
