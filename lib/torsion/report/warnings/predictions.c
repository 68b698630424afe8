/* Errors on conformers that the fit has not seen. They are compared, and quoted, per unit of
 * dataset weight, so that each is a mean error in kcal/mol. */
#include "lib/torsion/report/warnings/advice.h"
#include "lib/torsion/report/warnings/checks.h"
#include "lib/torsion/report/warnings/obstacles.h"

/* A restraint is meant for fits with too few conformers, and those always do better on their own
 * data. */
static const double restrained_ratio = 5;
static const double least_excess_of_one_dataset = 1;

static double total_weight(const struct ga_torsion_model *model, bool of_tests) {
    double weight = 0;
    for (int i = 0; i < model->dataset_count; i++)
        if ((i >= ga_fitted_datasets(model)) == of_tests)
            weight += model->datasets[i].weight;
    return weight > 0 ? weight : NAN;
}

static void print_worse(const struct ga_review *review, const char *conformers, double error,
                        double base, struct ga_buffer *out) {
    ga_buffer_print(out, "on %s conformers the error is %.2f kcal/mol, worse than %.2f with %s",
                    conformers, error, base,
                    review->model->base ? "the base force field" : "no torsion terms at all");
}

static void advise_on_worse(const struct ga_problem *problem, struct ga_buffer *out) {
    ga_buffer_print(out, "add conformers, or ");
    if (problem->goal.auto_restraint)
        ga_buffer_print(out, "give up the fitted changes with `restraint: %g`\n",
                        ga_rigid_restraint(problem));
    else
        ga_advise_restraint(problem, out);
}

/* `restraint: auto` has already made the held-out error as low as a job line can. */
static bool is_overfitted(const struct ga_problem *problem, double error, double training) {
    return !problem->goal.auto_restraint && ga_is_far_above(error, training) &&
           (!ga_is_restrained(problem) || error > restrained_ratio * training);
}

static void warn_of_overfit(const struct ga_problem *problem, const char *conformers,
                            const char *dataset, double error, double training,
                            struct ga_buffer *out) {
    ga_buffer_print(out,
                    "on %s conformers%s%s the error is %.2f kcal/mol, against %.2f on the fitted "
                    "ones, so the score flatters the fit; add conformers, or ",
                    conformers, dataset ? " of " : "", dataset ? dataset : "", error, training);
    ga_advise_restraint(problem, out);
}

/* A large job's total can hide one molecule that has too few conformers. */
static void check_each_dataset(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_dataset *worst = NULL;
    double most = 0;
    double its_training = 0;
    for (int i = 0; i < ga_fitted_datasets(review->model); i++) {
        const struct ga_dataset *dataset = &review->model->datasets[i];
        if (dataset->weight == 0)
            continue;
        double error = review->datasets[i].scores.held_out / dataset->weight;
        double training = review->datasets[i].scores.fitted / dataset->weight;
        if (error > most && error > training + least_excess_of_one_dataset &&
            is_overfitted(review->problem, error, training)) {
            worst = dataset;
            most = error;
            its_training = training;
        }
    }
    if (worst)
        warn_of_overfit(review->problem, "held-out", worst->name, most, its_training, out);
}

/* Errors on the fitted conformers. */
struct yardsticks {
    double fitted, base;
    double centre; /* of the restraint, with the fixed genes */
    double rigid;  /* the same, within the job's limits */
};

/* Gives false if there is nothing to say. */
static bool check_error(const struct ga_review *review, const struct yardsticks *training,
                        const char *conformers, double error, double base, bool mendable,
                        struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    bool worse = ga_is_worse_error(error, base);
    if (worse && mendable && problem->fit.restraint < ga_rigid_restraint(problem)) {
        print_worse(review, conformers, error, base, out);
        ga_buffer_print(out, ", though it is %.2f on the fitted conformers; ", training->fitted);
        advise_on_worse(problem, out);
        return true;
    }
    if (worse && ga_is_worse_error(training->rigid, training->base)) {
        print_worse(review, conformers, error, base, out);
        ga_buffer_print(out, "; ");
        ga_advise_on_obstacle(review, !ga_is_worse_error(training->centre, training->base), out);
        return true;
    }
    bool overfitted = is_overfitted(problem, error, training->fitted);
    if (overfitted)
        warn_of_overfit(problem, conformers, NULL, error, training->fitted, out);
    return overfitted;
}

bool ga_warn_of_predictions(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_linear_fit *fit = &review->problem->fit;
    double weight = total_weight(review->model, false);
    const struct yardsticks training = {.fitted = review->total.fitted / weight,
                                        .base = ga_score_before(&review->total) / weight,
                                        .centre = ga_linear_fit_score(fit, fit->centre) / weight,
                                        .rigid = ga_rigid_score(review->problem) / weight};
    if (isnan(training.centre + training.rigid))
        return false;
    double held_out = review->total.held_out / weight;
    if (isnan(held_out))
        check_error(review, &training, "the fitted", training.fitted, training.base, false, out);
    else if (!check_error(review, &training, "held-out", held_out, training.base,
                          ga_is_worse_error(held_out, training.rigid), out))
        check_each_dataset(review, out);
    weight = total_weight(review->model, true);
    check_error(review, &training, "test", review->test.fitted / weight,
                ga_score_before(&review->test) / weight,
                !ga_is_worse_error(training.rigid, training.base), out);
    return true;
}

void ga_warn_of_given_scores(const struct ga_review *review, struct ga_buffer *out) {
    for (int of_tests = 0; of_tests < 2; of_tests++) {
        const struct ga_scores *scores = of_tests ? &review->test : &review->total;
        double weight = total_weight(review->model, of_tests);
        if (ga_is_worse_error(scores->fitted / weight, ga_score_before(scores) / weight)) {
            print_worse(review, of_tests ? "test" : "these", scores->fitted / weight,
                        ga_score_before(scores) / weight, out);
            ga_buffer_print(out, "; check that the parameters are meant for this molecule\n");
        }
    }
}
