/* Solves a relaxed fit by a series of convex ones, and chooses a restraint that keeps the molecule
 * in shape. */
#include <stdlib.h>

#include "lib/fit/solver/solver.h"
#include "lib/fit/statistics/statistics.h"
#include "lib/torsion/relaxed/relaxed.h"

/* --- The descent. Each round solves the tangent fit, and then halves that step until the true
 * objective falls. Whole steps diverge: terms that cancel at one geometry bend the next. */

enum { MOST_ROUNDS = 15, MOST_HALVINGS = 6 };
static const double least_gain = 1e-3; /* relative */
/* Under a weaker restraint than this, the tangent's optimum lies too far off for halving to help.
 * So damping makes up the difference at first, and fades as whole steps succeed. */
static const double first_damping = 0.003;

struct descent {
    struct ga_tangent tangent;
    double *genes, *aim, *trial;
    float *genome;
    double objective; /* of the genes */
    double damping;   /* a further restraint, towards the genes */
    bool failed;
};

/* Between two fits that keep max_terms lie others that do not. */
static void make_feasible(struct descent *descent, double *genes) {
    const struct ga_linear_fit *fit = descent->tangent.fit;
    ga_confine_terms(fit, fit->limit, genes);
    if (fit->most_terms == GA_ANY_TERMS)
        return;
    for (int g = 0; g < fit->genes; g++)
        descent->genome[g] = (float)genes[g];
    if (!ga_dispersion_repair(&descent->tangent.problem->objective, fit->genes, descent->genome))
        descent->failed = true;
    for (int g = 0; g < fit->genes; g++)
        genes[g] = descent->genome[g] == 0 ? 0 : genes[g];
}

/* The two restraints add up to one, whose centre lies between theirs. */
static struct ga_linear_fit damped_fit(struct descent *descent) {
    struct ga_linear_fit fit = *descent->tangent.fit;
    if (descent->damping == 0)
        return fit;
    fit.restraint += descent->damping;
    double share = descent->damping / fit.restraint;
    for (int g = 0; g < fit.genes; g++)
        descent->trial[g] = fit.centre[g] + share * (descent->genes[g] - fit.centre[g]);
    fit.centre = descent->trial;
    return fit;
}

static bool find_aim(struct descent *descent, double effort, int threads) {
    const struct ga_linear_fit fit = damped_fit(descent);
    memcpy(descent->aim, descent->genes, (size_t)fit.genes * sizeof *descent->aim);
    struct ga_newton newton;
    struct ga_optimum optimum;
    bool ok =
        ga_newton_open(&newton, &fit, threads) &&
        ga_minimise_sparsely(&newton, (struct ga_accuracy){.gap = least_gain, .cutoff = INFINITY},
                             effort / MOST_ROUNDS, descent->aim, &optimum);
    ga_newton_close(&newton);
    descent->failed = descent->failed || !ok;
    return ok;
}

/* Whether it gained enough to go on. The tangent is then at the genes. */
static bool step_towards_aim(struct descent *descent) {
    int count = descent->tangent.fit->genes;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double rest = 1 - ldexp(1, -halvings);
        for (int g = 0; g < count; g++)
            descent->trial[g] = descent->aim[g] + rest * (descent->genes[g] - descent->aim[g]);
        make_feasible(descent, descent->trial);
        double objective = ga_tangent_move(&descent->tangent, descent->trial, false);
        descent->failed = descent->failed || isnan(objective);
        if (objective < descent->objective) {
            bool gained = objective < (1 - least_gain) * descent->objective;
            descent->objective = objective;
            memcpy(descent->genes, descent->trial, (size_t)count * sizeof *descent->genes);
            if (halvings == 0)
                descent->damping /= 4;
            return gained;
        }
    }
    return false;
}

/* From the base. Leaves the fit exact at the genes, and gives their objective, or NAN if out of
 * memory. */
static double descend(const struct ga_problem *problem, struct ga_linear_fit *fit, double effort,
                      int threads, double *genes) {
    size_t count = (size_t)fit->genes;
    struct descent descent = {.genes = genes,
                              .aim = calloc(count, sizeof(double)),
                              .trial = calloc(count, sizeof(double)),
                              .genome = calloc(count, sizeof(float))};
    double objective = NAN;
    if (ga_tangent_open(&descent.tangent, problem, fit, threads) && descent.aim && descent.trial &&
        descent.genome) {
        memcpy(genes, fit->centre, count * sizeof *genes);
        make_feasible(&descent, genes);
        descent.damping = fmax(0, ga_scaled_restraint(fit, first_damping) - fit->restraint);
        descent.objective = ga_tangent_move(&descent.tangent, genes, false);
        for (int round = 0; round < MOST_ROUNDS; round++)
            if (!find_aim(&descent, effort, threads) || !step_towards_aim(&descent))
                break;
        for (size_t g = 0; g < count; g++)
            genes[g] += 0.0; /* never -0 */
        objective = descent.failed ? NAN : ga_tangent_move(&descent.tangent, genes, true);
    }
    ga_tangent_close(&descent.tangent);
    free(descent.aim);
    free(descent.trial);
    free(descent.genome);
    return objective;
}

static bool refit(const void *problem, struct ga_linear_fit *part, double effort, double *genes) {
    return !isnan(descend(problem, part, effort, 1, genes));
}

static double solve_relaxed(const struct ga_problem *problem, const struct ga_solving *solving,
                            double *genes) {
    struct ga_linear_fit fit;
    double objective = NAN;
    if (ga_fit_copy(&fit, problem)) {
        fit.limit = ga_limited_fit(problem).limit;
        objective =
            descend(problem, &fit, ga_allowed_work(solving->effort), solving->threads, genes);
    }
    ga_fit_copy_free(&fit);
    return objective;
}

bool ga_torsion_solve(const struct ga_problem *problem, const struct ga_solving *solving,
                      struct ga_solution *solution, struct ga_buffer *notes) {
    if (!problem->nonconvex)
        return ga_solve_linear_fit(problem, solving, solution, notes);
    solution->objective = solve_relaxed(problem, solving, solution->genes);
    solution->bound = NAN;
    return !isnan(solution->objective) &&
           (!solving->held_out ||
            ga_validate_problem(problem, solving, refit, &solution->validation, notes));
}

/* --- The restraint */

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
