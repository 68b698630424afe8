/* Terms that the data do not determine: too many of them, constant ones, and groups that can stand
 * in for each other. */
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/fit/statistics/statistics.h"
#include "lib/torsion/report/warnings/advice.h"
#include "lib/torsion/report/warnings/checks.h"

enum { MOST_NAMED_GROUPS = 3 };

static const double largest_error = 1; /* kcal/mol */

/* Of an even scan's variance. Symmetry leaves a term less; a narrow scan of a real one, more. */
static const double least_useful_share = 0.01;

/* kcal/mol. A restraint leaves loose terms near their base, which is harmless. It has failed if a
 * term is both this uncertain and this far away. */
static const double largest_restrained_drift = 3;

static bool is_held_by_restraint(const struct ga_review *review) {
    const struct ga_problem *problem = review->problem;
    for (int g = 0; g < problem->declared_genes; g++)
        if (ga_amplitude_error(review, g) > largest_restrained_drift &&
            fabs(review->amplitudes[g] - problem->declared[g].base) > largest_restrained_drift)
            return false;
    return problem->fit.restraint > 0;
}

/* Gives whether it warned. */
static bool warn_of_too_few_rows(const struct ga_problem *problem, struct ga_buffer *out) {
    const struct ga_linear_fit *fit = &problem->fit;
    size_t differences = 0;
    for (int i = 0; i < fit->set_count; i++) {
        const struct ga_linear_set *set = &fit->sets[i];
        int rows = 0;
        for (int row = 0; set->weight > 0 && row < set->rows; row++)
            rows += ga_row_weight(set->row_weights, row) > 0;
        differences += (size_t)ga_max(0, rows - 1);
    }
    int genes = fit->genes;
    if (fit->most_terms != GA_ANY_TERMS)
        genes = ga_min(genes, fit->most_terms * (fit->partners[0] == GA_NO_PARTNER ? 1 : 2));
    if (fit->restraint > 0 || differences >= (size_t)genes)
        return false;
    ga_buffer_print(
        out, "%d amplitudes cannot be determined by %zu energy difference%s; add conformers, or ",
        genes, differences, differences == 1 ? "" : "s");
    ga_advise_restraint(problem, out);
    return true;
}

static void warn_of_constant_terms(const struct ga_review *review,
                                   const struct ga_ambiguity *ambiguity, struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    bool worth_keeping = false;
    struct ga_name_list names = {0};
    struct ga_gene_choice choice = {0};
    for (int g = 0; g < problem->genes; g++) {
        if (ambiguity->is_constant[g]) {
            ga_name_list_add(&names, problem->gene_names[g].text);
            ga_choose_gene(&choice, g);
            const struct ga_gene_precision *gene = &review->precision.genes[g];
            worth_keeping = worth_keeping || gene->curvature > least_useful_share * gene->ideal;
        }
    }
    if (names.count == 0)
        return;
    ga_name_list_print(&names, out);
    ga_buffer_print(out, ": the same in every conformer, or nearly, by symmetry or for lack of a "
                         "scan, so the amplitude is arbitrary; ");
    if (worth_keeping && !ga_is_restrained(problem))
        ga_advise_restraint(problem, out);
    else
        ga_advise_fixing(problem, &choice, out);
}

static void print_group(const struct ga_problem *problem, const struct ga_ambiguity *ambiguity,
                        int group, struct ga_buffer *out) {
    struct ga_name_list names = {0};
    for (int g = 0; g < problem->genes; g++)
        if (ambiguity->groups[g] == group)
            ga_name_list_add(&names, problem->gene_names[g].text);
    ga_buffer_print(out, "(");
    ga_name_list_print(&names, out);
    ga_buffer_print(out, ")");
}

static void warn_of_groups(const struct ga_review *review, const struct ga_ambiguity *ambiguity,
                           struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    int named = 0;
    for (int g = 0; g < problem->genes && named <= MOST_NAMED_GROUPS; g++) {
        if (ambiguity->groups[g] != g || ++named > MOST_NAMED_GROUPS)
            continue;
        ga_buffer_print(out, "%s", named == 1 ? "the data cannot tell apart " : ", nor ");
        print_group(problem, ambiguity, g, out);
    }
    if (named == 0)
        return;
    if (named > MOST_NAMED_GROUPS || !ambiguity->settled)
        ga_buffer_print(out, ", among others");
    ga_buffer_print(out, ", so one amplitude can be traded for another; add conformers that "
                         "separate them, or ");
    struct ga_gene_choice choice = {0};
    bool exact = true;
    for (int i = 0; i < ambiguity->surplus_count; i++) {
        ga_choose_gene(&choice, ambiguity->surplus[i]);
        exact = exact && isinf(review->precision.genes[ambiguity->surplus[i]].error);
    }
    /* Dropping a term costs nothing only where others replace it exactly. */
    if (ambiguity->settled && (exact || ga_is_restrained(problem)))
        ga_advise_fixing(problem, &choice, out);
    else
        ga_advise_restraint(problem, out);
}

/* By free gene. NULL if out of memory. */
static int *list_periodicities(const struct ga_review *review) {
    const struct ga_torsion_model *model = review->model;
    int *periodicities = calloc((size_t)review->problem->genes, sizeof *periodicities);
    for (int type = 0; periodicities && type < model->type_count; type++) {
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            int cosine = model->types[type].genes[n];
            for (int g = cosine; g >= 0 && g < review->problem->declared_genes; g += model->genes)
                if (review->problem->declared[g].slot != GA_FIXED)
                    periodicities[review->problem->declared[g].slot] = n;
        }
    }
    return periodicities;
}

bool ga_warn_of_loose_terms(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    if (is_held_by_restraint(review))
        return true;
    bool too_few_rows = warn_of_too_few_rows(problem, out);
    struct ga_ambiguity ambiguity = {0};
    int *periodicities = list_periodicities(review);
    double tolerance = problem->fit.restraint > 0 ? largest_restrained_drift : largest_error;
    bool ok = periodicities && ga_find_ambiguity(&ambiguity, &review->precision, problem->genes,
                                                 tolerance, periodicities);
    if (ok)
        warn_of_constant_terms(review, &ambiguity, out);
    if (ok && !too_few_rows)
        warn_of_groups(review, &ambiguity, out);
    ga_ambiguity_free(&ambiguity);
    free(periodicities);
    return ok;
}
