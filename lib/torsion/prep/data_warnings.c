/* Signs, before any fit, that the QM and MM energies do not belong together. */
#include <stdlib.h>

#include "lib/torsion/prep/prep.h"
#include "lib/torsion/relaxed/relaxed.h"

enum { FEWEST_TO_COMPARE = 5, FEWEST_TO_CORRELATE = 10 };

/* Real sets have rank correlations from 0.55 up, and spreads within a factor of two. The nearest
 * wrong unit is a factor of 4.2. */
static const double least_correlation = 0.4;
static const double most_ratio = 3;
/* Where the fitted torsions, unknown or wrong, may be most of the profile. */
static const double most_doubtful_ratio = 10;
/* In kcal/mol. A flatter MM profile says nothing of the QM one. */
static const double least_spread = 0.1;

/* Along a scan, wrong old terms can be all of the MM profile: GAFF2's is from an eighth to eight
 * times the QM one, or upside down. So there it also takes a QM profile that is implausible by
 * itself: */
static const double most_scan_ratio = 15;
static const double largest_scan_spread = 5;   /* kcal/mol, which is a barrier of about 12 */
static const double most_roughness = 0.2;      /* of the spread */
static const double harmless_roughness = 0.25; /* kcal/mol */

/* One wild energy sways the mean, and in a small set a clump sways the quartiles. */
struct spread {
    double mean;      /* difference over pairs */
    double quartiles; /* from the first to the third */
};

struct comparison {
    int count;
    struct spread qm, mm;
    double correlation; /* Spearman's */
};

/* Replaces the values by their ranks, less the mean rank. Gives their spread, or NAN if out of
 * memory. */
static struct spread rank(double *values, int count) {
    struct ga_row_value *sorted = ga_sorted_values(values, count);
    if (!sorted)
        return (struct spread){NAN, NAN};
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        for (int i = first; i < end; i++)
            values[sorted[i].row] = (first + end - count) / 2.0;
    }
    struct spread spread = {ga_sorted_pair_sum(sorted, NULL, count) / ga_pair_weight(NULL, count),
                            sorted[count - 1 - count / 4].value - sorted[count / 4].value};
    free(sorted);
    return spread;
}

/* Of values whose mean is zero: a.b / |a||b|. Of ranks, that is Spearman's rho. */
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

/* Over the rows that count. `residuals` are E_QM - E_MM. */
static bool compare(const struct ga_dataset *dataset, const double *residuals,
                    struct comparison *result) {
    double *qm = calloc(2 * (size_t)dataset->rows, sizeof *qm);
    if (!qm)
        return false;
    double *mm = qm + dataset->rows;
    int count = 0;
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) > 0) {
            qm[count] = dataset->conformers[row].qm_energy;
            mm[count] = qm[count] - residuals[row];
            count++;
        }
    }
    *result = (struct comparison){count, rank(qm, count), rank(mm, count), 0};
    result->correlation = correlation(qm, mm, count);
    free(qm);
    return !isnan(result->qm.mean + result->mm.mean);
}

/* The mean distance of each QM energy from the cubic through its four neighbours in a scan of one
 * angle. INFINITY for other datasets, and NAN if out of memory. */
static double roughness_of(const struct ga_dataset *dataset) {
    const struct ga_geometries *own = &dataset->geometries;
    if (!own->scanned || own->axes.count != 1)
        return INFINITY;
    struct ga_row_value *points = ga_sorted_values(own->axis_angles, dataset->rows);
    if (!points)
        return NAN;
    int count = 0;
    for (int i = 0; i < dataset->rows; i++)
        if (ga_row_weight(dataset->row_weights, points[i].row) > 0)
            points[count++].value = dataset->conformers[points[i].row].qm_energy;
    double sum = 0;
    for (const struct ga_row_value *at = points + 2; at + 2 < points + count; at++)
        sum +=
            fabs(at->value - (4 * (at[-1].value + at[1].value) - at[-2].value - at[2].value) / 6);
    free(points);
    return count > 4 ? sum / (count - 4) : INFINITY;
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

/* A solvent flattens the profile of a charged or polar molecule. */
static void advise_on_scale(const struct ga_mm_topology *in_vacuum, double ratio,
                            struct ga_buffer *warnings) {
    double charge = in_vacuum ? rint(ga_net_charge(in_vacuum)) : 0;
    if (charge != 0 && ratio < 1 && ratio > 1 / (2 * most_doubtful_ratio)) {
        ga_buffer_print(
            warnings,
            "; the molecule has a charge of %+.0f and its MM energies are in vacuum, so "
            "if the QM energies are in a solvent, give the dataset `solvent: obc2`\n",
            charge);
        return;
    }
    if (ratio > 0)
        print_likely_units(ratio, warnings);
    ga_buffer_print(warnings, "; check their units%s\n",
                    in_vacuum && ratio < 1 && ratio > 1 / most_doubtful_ratio
                        ? ", and give the dataset a solvent if the QM energies had one"
                        : "");
}

static bool may_be_old_terms(const struct comparison *old, const struct comparison *bare) {
    if (old->qm.mean > old->mm.mean)
        return old->qm.mean < largest_scan_spread && old->qm.mean < most_scan_ratio * old->mm.mean;
    return bare->mm.mean < most_ratio * old->qm.mean &&
           old->mm.mean < most_scan_ratio * old->qm.mean;
}

/* `old` is with the base, where that is known, and `bare` with E_MM as it is. The old terms may be
 * badly wrong, so little is expected where they are all of the MM profile. */
static void warn_of_units(const char *name, const struct ga_mm_topology *in_vacuum,
                          const struct comparison *old, const struct comparison *bare,
                          bool has_base, struct ga_buffer *warnings) {
    double lower = bare->mm.quartiles < least_spread ? most_doubtful_ratio : most_ratio;
    double upper = has_base ? lower : most_doubtful_ratio;
    if (old->count < FEWEST_TO_COMPARE || old->mm.quartiles < least_spread)
        return;
    double ratio = old->qm.mean / old->mm.mean;
    double other = old->qm.quartiles / old->mm.quartiles;
    if (fmax(ratio, other) >= 1 / lower && fmin(ratio, other) <= upper)
        return;
    ga_buffer_print(warnings,
                    "in %s, the QM energies differ by %.3g kcal/mol on average and the MM energies "
                    "by %.3g",
                    name, old->qm.mean, old->mm.mean);
    advise_on_scale(in_vacuum, ratio, warnings);
}

static void warn_of_order(const char *name, bool jumps, const struct comparison *old,
                          const struct comparison *bare, bool has_base,
                          struct ga_buffer *warnings) {
    if (old->count < FEWEST_TO_CORRELATE || bare->mm.quartiles < least_spread)
        return;
    /* Without its torsions, a conjugated bond's MM profile is often the QM one upside down. */
    double best = fmax(bare->correlation, has_base ? old->correlation : -bare->correlation);
    /* One wild energy, which has its own warning, lowers rho by up to 6 / count. */
    if (best < fmin(least_correlation, 2 * least_correlation - 6.0 / old->count))
        ga_buffer_print(warnings,
                        "in %s, the QM and MM energies do not correlate (Spearman's rho is %.2f); "
                        "check that the energies are these conformers', in the same order%s\n",
                        name, old->correlation,
                        jumps ? ", and that the scan, whose energies jump, kept to one valley"
                              : "");
}

/* `residuals` are with the base. */
static bool check_against(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                          const double *residuals, const struct comparison *bare,
                          struct ga_buffer *warnings) {
    struct comparison old;
    double roughness = roughness_of(dataset);
    if (isnan(roughness) || !compare(dataset, residuals, &old))
        return false;
    const struct ga_fitted_molecule *molecule = ga_molecule_of(model, dataset);
    bool in_vacuum = molecule && molecule->topology.solvent == GA_VACUUM &&
                     dataset->protocol < GA_SUPPLIED_WITH_ALL;
    if (!dataset->geometries.scanned || !may_be_old_terms(&old, bare))
        warn_of_units(dataset->name, in_vacuum ? &molecule->topology : NULL, &old, bare,
                      model->has_base, warnings);
    if (roughness > fmax(most_roughness * old.qm.mean, harmless_roughness))
        warn_of_order(dataset->name, isfinite(roughness), &old, bare, model->has_base, warnings);
    return !warnings->failed;
}

/* A clash at the QM geometries may be gone once they relax, so a doubt is then put to that test. */
static bool check_dataset(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                          struct ga_buffer *warnings) {
    double *residuals = calloc((size_t)dataset->rows, sizeof *residuals);
    if (!residuals)
        return false;
    struct comparison bare;
    ga_dataset_targets(dataset, residuals);
    bool ok = compare(dataset, residuals, &bare);
    ga_base_residuals(model, dataset, residuals);
    struct ga_buffer doubts = {0};
    ok = ok && check_against(model, dataset, residuals, &bare,
                             dataset->geometries.relaxes ? &doubts : warnings);
    struct ga_relaxed_rows relaxed = {0};
    struct ga_error ignored;
    ok = ok &&
         (doubts.size == 0 || (ga_relax_dataset(&relaxed, model, dataset, NULL, NULL, &ignored) &&
                               check_against(model, dataset, relaxed.residuals, &bare, warnings)));
    ga_relaxed_rows_free(&relaxed);
    ga_buffer_free(&doubts);
    free(residuals);
    return ok;
}

bool ga_warn_of_data(const struct ga_torsion_model *model, struct ga_buffer *warnings) {
    if (model->cautions.size > 0)
        ga_buffer_add(warnings, model->cautions.data, model->cautions.size);
    for (int i = 0; i < model->dataset_count; i++)
        if (model->datasets[i].weight > 0 && !check_dataset(model, &model->datasets[i], warnings))
            return false;
    return true;
}
