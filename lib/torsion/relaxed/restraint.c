/* What `restraint: auto` chooses, so that the molecule keeps its shape. */
#include <stdlib.h>

#include "lib/fit/statistics/statistics.h"
#include "lib/torsion/relaxed/relaxed.h"

/* For datasets of weight 1. With the stiffness below, the strength matters little: see
 * docs/methods.md. */
static const double relaxed_restraint = 0.001;

/* A term's curvature, which is what bends the molecule, goes as n^2 V. This restrains V and the
 * slope of that, n^3 V, so that a profile stays smooth between the scanned angles. */
double ga_stiffness_of_periodicity(int n) {
    double cube = n * n * n / 8.0;
    return 1 + cube * cube;
}

static bool has_fixed_frames(const struct ga_torsion_model *model) {
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        if (!model->datasets[i].geometries.relaxes && model->datasets[i].weight > 0)
            return true;
    return false;
}

/* The most by which the fit under this restraint distorts a dataset. NAN if out of memory. */
static double strain_under(const struct ga_problem *problem, double restraint) {
    const struct ga_torsion_model *model = ga_torsion_model_of(problem);
    struct ga_problem trial = *problem;
    trial.fit.restraint = restraint;
    trial.fit.most_terms = GA_ANY_TERMS; /* as in cross-validation's choice */
    struct ga_solution solution = {.genes = calloc((size_t)problem->genes, sizeof(double))};
    struct ga_buffer notes = {0};
    struct ga_series *series = NULL;
    if (solution.genes &&
        ga_torsion_solve(&trial, &(struct ga_solving){.effort = 1}, &solution, &notes))
        series = ga_fitted_series(problem, solution.genes);
    double most = series ? 0 : NAN;
    for (int i = 0; i < ga_fitted_datasets(model) && most <= GA_MOST_STRAIN; i++) {
        double strain =
            model->datasets[i].weight > 0 ? ga_strain_of(model, &model->datasets[i], series) : 0;
        most = strain <= most ? most : strain;
    }
    free(series);
    free(solution.genes);
    ga_buffer_free(&notes);
    return most;
}

/* Cross-validation at fixed geometries cannot see what happens once the molecule may bend. Genes
 * that a job fixes may distort it under any restraint, which is then left as it was. */
static bool stiffen(const struct ga_problem *problem, struct ga_goal *goal) {
    static const double strengths[] = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100};
    double restraint = goal->restraint;
    double strain = strain_under(problem, restraint);
    for (size_t i = 0; strain > GA_MOST_STRAIN && i < sizeof strengths / sizeof *strengths; i++) {
        double firmer =
            fmin(ga_scaled_restraint(&problem->fit, strengths[i]), GA_STRONGEST_RESTRAINT);
        if (firmer > restraint)
            strain = strain_under(problem, restraint = firmer);
    }
    if (strain <= GA_MOST_STRAIN && restraint > goal->restraint) {
        goal->restraint = restraint;
        goal->cross_validated = false;
    }
    return !isnan(strain);
}

bool ga_torsion_choose_restraint(const struct ga_problem *problem, struct ga_goal *goal,
                                 struct ga_error *error) {
    const struct ga_torsion_model *model = ga_torsion_model_of(problem);
    goal->cross_validated = !problem->nonconvex;
    if (problem->nonconvex)
        goal->restraint = ga_scaled_restraint(&problem->fit, relaxed_restraint);
    else if (!ga_solve_for_restraint(&goal->restraint, problem, error))
        return false;
    return !model->resists_distortion || !has_fixed_frames(model) || stiffen(problem, goal) ||
           GA_NO_MEMORY(error);
}
