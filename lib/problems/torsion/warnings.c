#include "lib/problems/torsion/warnings.h"

#include <stdlib.h>

#include "lib/problems/name_list.h"

/* kcal/mol. Force fields stay below this except across double and aromatic bonds. */
static const double largest_plausible_amplitude = 10;

/* A term whose cosines vary less than this, in every dataset, cannot be seen in the energies. */
static const double least_variation = 0.01;

static void warn_of_large_amplitudes(const struct ga_problem *problem, const double *amplitudes,
                                     struct ga_buffer *warnings) {
    int largest = -1;
    int count = 0;
    for (int g = 0; g < problem->declared_genes; g++) {
        if (problem->declared[g].slot == GA_FIXED)
            continue;
        count += fabs(amplitudes[g]) > largest_plausible_amplitude;
        if (largest < 0 || fabs(amplitudes[g]) > fabs(amplitudes[largest]))
            largest = g;
    }
    if (count > 0)
        ga_buffer_print(warnings,
                        "%d of %d amplitudes exceed %g kcal/mol (%s is %.1f): the data may not "
                        "determine them; add conformers or fit fewer terms\n",
                        count, problem->genes, largest_plausible_amplitude,
                        problem->declared[largest].name.text, amplitudes[largest]);
}

static void mark_varying_genes(const struct ga_linear_set *set, bool *varies) {
    const double *cell = set->cells;
    for (int row = 0; row < set->rows; row++)
        for (int column = 0; column < set->columns; column++)
            if (fabs(*cell++ - set->cells[column]) > least_variation)
                varies[set->column_genes[column]] = true;
}

static void warn_of_constant_terms(const struct ga_problem *problem, const bool *varies,
                                   struct ga_buffer *warnings) {
    struct ga_name_list constant = {0};
    for (int g = 0; g < problem->genes; g++)
        if (!varies[g])
            ga_name_list_add(&constant, problem->gene_names[g].text);
    ga_name_list_print(&constant, warnings);
    if (constant.count > 0)
        ga_buffer_print(warnings, ": the same in every conformer, by symmetry or for lack of a "
                                  "scan, so the amplitude is arbitrary; fit fewer terms\n");
}

/* The score resists such a row, but it hides the fit's gains from the stall rule and coarsens the
 * fixed-point grid. */
static void warn_of_wild_energy(const struct ga_dataset *dataset, const double *residuals,
                                struct ga_buffer *warnings) {
    int wildest = 0;
    for (int row = 1; row < dataset->rows; row++)
        if (fabs(residuals[row]) > fabs(residuals[wildest]))
            wildest = row;
    if (fabs(residuals[wildest]) > 100)
        ga_buffer_print(warnings,
                        "in conformer %d of %s, E_QM - E_MM is %.4g kcal/mol from the rest, which "
                        "inflates the score and blunts the fit; mend or remove that row\n",
                        wildest + 1, dataset->name, fabs(residuals[wildest]));
}

bool ga_torsion_warn(const struct ga_review *review, struct ga_buffer *warnings) {
    const struct ga_problem *problem = review->problem;
    bool *varies = calloc((size_t)problem->genes, sizeof *varies);
    if (!varies)
        return false;
    size_t differences = 0;
    for (int i = 0; i < problem->fit.set_count; i++) {
        if (problem->fit.sets[i].weight > 0) {
            mark_varying_genes(&problem->fit.sets[i], varies);
            differences += (size_t)problem->fit.sets[i].rows - 1;
        }
    }
    if (differences < (size_t)problem->genes)
        ga_buffer_print(warnings,
                        "%d amplitudes cannot be determined by %zu energy differences; add "
                        "conformers or fit fewer terms\n",
                        problem->genes, differences);
    warn_of_constant_terms(problem, varies, warnings);
    warn_of_large_amplitudes(problem, review->amplitudes, warnings);
    free(varies);
    for (int i = 0; i < problem->fit.set_count; i++)
        if (problem->fit.sets[i].weight > 0)
            warn_of_wild_energy(&review->model->datasets[i], review->datasets[i].before, warnings);
    return true;
}
