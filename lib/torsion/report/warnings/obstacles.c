#include "lib/torsion/report/warnings/obstacles.h"

#include <stdlib.h>

#include "lib/fit/fit.h"

/* kcal/mol. Topologies and frcmods round their terms by less. */
static const double same_within = 1e-3;

double ga_rigid_score(const struct ga_problem *problem) {
    const struct ga_linear_fit *fit = &problem->fit;
    float *genome = calloc((size_t)fit->genes, sizeof *genome);
    double *genes = calloc((size_t)fit->genes, sizeof *genes);
    bool ok = genome && genes;
    for (int g = 0; ok && g < fit->genes; g++)
        genome[g] = (float)fit->centre[g];
    ok = ok && ga_dispersion_repair(&problem->objective, fit->genes, genome);
    for (int g = 0; ok && g < fit->genes; g++)
        genes[g] = genome[g];
    double score = ok ? ga_linear_fit_score(fit, genes) : NAN;
    free(genome);
    free(genes);
    return score;
}

static void advise_on_limits(const struct ga_problem *problem, struct ga_buffer *out) {
    const struct ga_linear_fit *fit = &problem->fit;
    int terms = 0;
    double largest = 0;
    for (int g = 0; g < fit->genes; g++) {
        double size = ga_term_size(fit, fit->centre, g);
        terms += fit->partners[g] < g && size > 0;
        largest = fmax(largest, size);
    }
    if (fit->most_terms != GA_ANY_TERMS && terms > fit->most_terms)
        ga_buffer_print(out,
                        "the base has more terms than the job allows, so set `max_terms: %d`\n",
                        terms + ga_count_fixed_terms(problem));
    else
        ga_buffer_print(
            out, "the base has higher terms than the job allows, so set `max_amplitude: %g`\n",
            ceil(largest));
}

static bool is_fixed_off_base(const struct ga_problem *problem) {
    for (int g = 0; g < problem->declared_genes; g++) {
        const struct ga_declared_gene *gene = &problem->declared[g];
        if (gene->slot == GA_FIXED && fabs(gene->value - gene->base) > same_within)
            return true;
    }
    return false;
}

static bool loses_phases(const struct ga_torsion_model *model) {
    for (int type = 0; model->base && !model->free_phases && type < model->type_count; type++)
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            if (model->types[type].genes[n] >= 0 &&
                fabs(model->base[type].series.amplitudes[n][GA_SINE]) > same_within)
                return true;
    return false;
}

void ga_advise_on_obstacle(const struct ga_review *review, bool blame_limits,
                           struct ga_buffer *out) {
    if (blame_limits)
        advise_on_limits(review->problem, out);
    else if (is_fixed_off_base(review->problem))
        ga_buffer_print(out,
                        "check the values of the fixed genes, or free them with `fixed: {}`\n");
    else if (loses_phases(review->model))
        ga_buffer_print(out, "the base has phases other than 0 and 180, so set `phases: free`\n");
    else
        ga_buffer_print(out, "the fitted terms cannot match the base, so untie types whose old "
                             "terms differ, and fit all of its periodicities\n");
}
