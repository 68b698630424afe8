#include "lib/solve/linear_solver.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/solve/restraint.h"
#include "lib/solve/subsets.h"
#include "lib/solve/validation.h"

static const double usual_effort = 3e10; /* some twenty seconds */
static const double promised_gap = 1e-6;

/* The solver keeps to the genes that a population can hold. */
static struct ga_linear_fit limited_fit(const struct ga_problem *problem) {
    struct ga_linear_fit fit = problem->fit;
    if (fit.limit == 0 || (float)fit.limit > problem->objective.gene_limit)
        fit.limit = problem->objective.gene_limit;
    return fit;
}

/* To eight digits, which gives away far more than the rounding errors in the bound itself. */
static double round_down(double bound) {
    if (!(bound > 1e-100))
        return 0;
    char text[32];
    snprintf(text, sizeof text, "%.7e", bound * (1 - 1e-10));
    double rounded = strtod(text, NULL);
    if (rounded > bound * (1 - 1e-10)) {
        double last_digit = pow(10, (double)strtol(strchr(text, 'e') + 1, NULL, 10) - 7);
        snprintf(text, sizeof text, "%.7e", rounded - last_digit);
    }
    return strtod(text, NULL);
}

static bool minimise(struct ga_solution *solution, const struct ga_linear_fit *fit, double effort,
                     int threads) {
    struct ga_newton newton;
    struct ga_minimum minimum = {0, 0};
    const struct ga_accuracy accuracy = {.gap = 1e-9, .proven = true, .cutoff = INFINITY};
    memcpy(solution->genes, fit->centre, (size_t)fit->genes * sizeof(double));
    bool ok = ga_newton_open(&newton, fit, threads) &&
              ga_minimise_sparsely(&newton, accuracy, effort, solution->genes, &minimum);
    ga_newton_close(&newton);
    for (int g = 0; g < fit->genes; g++)
        solution->genes[g] += 0.0; /* never -0 */
    solution->objective = minimum.objective;
    solution->bound = round_down(minimum.bound);
    return ok;
}

bool ga_solve_linear_fit(const struct ga_problem *problem, const struct ga_solving *solving,
                         struct ga_solution *solution, struct ga_buffer *notes) {
    struct ga_linear_fit fit = limited_fit(problem);
    double effort = usual_effort * solving->effort;
    bool ok = minimise(solution, &fit, effort, solving->threads);
    if (ok && solving->held_out) {
        struct ga_pool *pool = ga_pool_open(solving->threads);
        ok = pool &&
             ga_validate(&solution->validation, &fit, problem->goal.auto_restraint, effort, pool);
        ga_pool_close(pool);
    }
    double objective = solution->objective;
    if (ok && fit.most_terms != GA_ANY_TERMS &&
        objective - solution->bound > promised_gap * objective)
        ga_buffer_print(notes,
                        "there are too many subsets of terms to rule all out, so a better one "
                        "may exist; a higher 'effort' in the job searches for longer\n");
    return ok;
}

bool ga_solve_for_restraint(double *restraint, const struct ga_problem *problem,
                            struct ga_error *error) {
    struct ga_linear_fit fit = limited_fit(problem);
    struct ga_pool *pool = ga_pool_open(0);
    *restraint = pool ? ga_choose_restraint(&fit, pool) : NAN;
    ga_pool_close(pool);
    return !isnan(*restraint) || GA_NO_MEMORY(error);
}
