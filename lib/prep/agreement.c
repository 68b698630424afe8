/* Ranks and quartiles are compared, so that a few wild energies neither raise nor hide a warning.
 */
#include "lib/prep/agreement.h"

#include <stdlib.h>

#include "lib/conformers/units.h"
#include "lib/problems/linear.h"
#include "lib/problems/torsion/series.h"

enum { FEWEST_TO_COMPARE = 5, FEWEST_TO_CORRELATE = 10 };

/* Real sets have rank correlations from 0.55 up, and spreads within a factor of two. The nearest
 * wrong unit is a factor of 4.2. */
static const double least_correlation = 0.4;
static const double most_ratio = 3;
/* Without a base, E_MM lacks the fitted torsions, which may be most of the profile. */
static const double most_ratio_without_base = 10;
/* In kcal/mol. A flatter MM profile says nothing of the QM one. */
static const double least_spread = 0.1;

struct comparison {
    int count;
    double qm_spread, mm_spread; /* between the quartiles */
    double correlation;          /* Spearman's */
};

/* Replaces the values by their ranks, less the mean rank. Gives their spread, or NAN if out of
 * memory. */
static double rank(double *values, int count) {
    struct ga_row_value *sorted = ga_sorted_values(values, count);
    if (!sorted)
        return NAN;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        for (int i = first; i < end; i++)
            values[sorted[i].row] = (first + end - count) / 2.0;
    }
    double spread = sorted[count - 1 - count / 4].value - sorted[count / 4].value;
    free(sorted);
    return spread;
}

static double correlation(const double *a, const double *b, int count) {
    double ab = 0;
    double aa = 0;
    double bb = 0;
    for (int i = 0; i < count; i++) {
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    return ab == 0 ? 0 : ab / sqrt(aa * bb);
}

/* Over the rows that count, and with the old terms where they are known. */
static bool compare(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                    const struct ga_series *base, struct comparison *result) {
    double *qm = calloc(2 * (size_t)dataset->rows, sizeof *qm);
    if (!qm)
        return false;
    double *mm = qm + dataset->rows;
    ga_series_residuals(model, dataset, base, mm);
    int count = 0;
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) > 0) {
            qm[count] = ga_conformer(dataset, row)[dataset->angle_count];
            mm[count] = qm[count] - mm[row];
            count++;
        }
    }
    *result = (struct comparison){count, rank(qm, count), rank(mm, count), 0};
    result->correlation = correlation(qm, mm, count);
    free(qm);
    return !isnan(result->qm_spread + result->mm_spread);
}

/* Names the pair of units, if any, whose confusion would explain the ratio to a factor of two. */
static void print_likely_units(double ratio, struct ga_buffer *warnings) {
    double best = 2;
    enum ga_energy_unit units[2] = {GA_UNIT_UNSTATED, GA_UNIT_UNSTATED};
    for (enum ga_energy_unit real = GA_UNIT_HARTREE; real <= GA_UNIT_EV; real++) {
        for (enum ga_energy_unit taken = GA_UNIT_HARTREE; taken <= GA_UNIT_EV; taken++) {
            double rest = ratio * ga_kcal_per_mol_in(real) / ga_kcal_per_mol_in(taken);
            bool usual = real == GA_UNIT_KCAL_PER_MOL || taken == GA_UNIT_KCAL_PER_MOL;
            if (usual && fmax(rest, 1 / rest) < best) {
                best = fmax(rest, 1 / rest);
                units[0] = real;
                units[1] = taken;
            }
        }
    }
    if (units[0] != GA_UNIT_UNSTATED)
        ga_buffer_print(warnings, ", as if %s were read as %s", ga_energy_unit_name(units[0]),
                        ga_energy_unit_name(units[1]));
}

static void warn(const char *name, const struct comparison *seen, bool has_base,
                 struct ga_buffer *warnings) {
    if (seen->count < FEWEST_TO_COMPARE || seen->mm_spread < least_spread)
        return;
    double ratio = seen->qm_spread / seen->mm_spread;
    if (ratio < 1 / most_ratio || ratio > (has_base ? most_ratio : most_ratio_without_base)) {
        ga_buffer_print(warnings,
                        "in %s, the QM energies spread over %.3g kcal/mol and the MM energies "
                        "over %.3g",
                        name, seen->qm_spread, seen->mm_spread);
        if (ratio > 0)
            print_likely_units(ratio, warnings);
        ga_buffer_print(warnings, "; check their units\n");
    }
    /* Without its torsions, a conjugated bond's MM profile is often the QM one upside down. */
    double agreement = has_base ? seen->correlation : fabs(seen->correlation);
    if (seen->count >= FEWEST_TO_CORRELATE && agreement < least_correlation)
        ga_buffer_print(warnings,
                        "in %s, the QM and MM energies do not correlate (Spearman's rho is %.2f); "
                        "check that the energies are these conformers', in the same order\n",
                        name, seen->correlation);
}

bool ga_warn_of_data(const struct ga_torsion_model *model, struct ga_buffer *warnings) {
    if (model->cautions.size > 0)
        ga_buffer_add(warnings, model->cautions.data, model->cautions.size);
    struct ga_series *base = model->base ? calloc((size_t)model->type_count, sizeof *base) : NULL;
    bool ok = base || !model->base;
    for (int type = 0; base && type < model->type_count; type++)
        base[type] = model->base[type].series;
    for (int i = 0; ok && i < model->dataset_count; i++) {
        struct comparison seen;
        ok = compare(model, &model->datasets[i], base, &seen);
        if (ok && model->datasets[i].weight > 0)
            warn(model->datasets[i].name, &seen, base != NULL, warnings);
    }
    free(base);
    return ok;
}
