/* Minimises a dataset's frames under given torsion terms. */
#include <stdlib.h>

#include "lib/torsion/relaxed/internal.h"

static struct ga_varied_term vary(const struct ga_torsion_class *torsion,
                                  const struct ga_series *series, const struct ga_problem *problem,
                                  struct ga_varied_term term) {
    const struct ga_fitted_term *fitted = ga_find_term(torsion, term.periodicity);
    if (problem && fitted && term.harmonic < fitted->columns)
        term.amplitude = problem->declared[fitted->genes[term.harmonic]].slot;
    if (term.amplitude == GA_FIXED)
        term.base = series->amplitudes[term.periodicity][term.harmonic];
    return term;
}

bool ga_flex_molecule(struct ga_flexible_molecule *flexible, const struct ga_torsion_model *model,
                      const struct ga_dataset *dataset, const struct ga_series *series,
                      const struct ga_problem *problem) {
    const struct ga_fitted_molecule *molecule = ga_molecule_of(model, dataset);
    const struct ga_dihedral_list *held = &dataset->geometries.held;
    struct ga_varied_term *varied =
        calloc(ga_row(dataset->angle_count, GA_MOST_CLASS_TERMS * GA_HARMONICS), sizeof *varied);
    *flexible =
        (struct ga_flexible_molecule){&molecule->topology, held->count, 0, held->items, varied};
    for (int i = 0; varied && series && i < molecule->topology.proper_count; i++) {
        int index = molecule->proper_classes[i];
        if (index < 0)
            continue;
        struct ga_series old = ga_dihedral_series(&molecule->topology.propers[i]);
        struct ga_periodicities all =
            ga_class_periodicities(&model->classes[index], &series[index]);
        ga_add_periodicities_of(&all, &old);
        for (int k = 0; k < GA_HARMONICS * all.count; k++)
            varied[flexible->varied_count++] =
                vary(&model->classes[index], &series[index], problem,
                     (struct ga_varied_term){i, all.items[k / GA_HARMONICS], k % GA_HARMONICS,
                                             GA_FIXED, 0});
    }
    return varied != NULL;
}

struct minima {
    double *xyz;
    struct ga_relaxed_frame *frames;
};

static void minima_free(struct minima *minima) {
    free(minima->xyz);
    free(minima->frames);
}

/* Free the minima even if this fails. */
static bool minimise(struct minima *minima, const struct ga_torsion_model *model,
                     const struct ga_dataset *dataset, const struct ga_mm_topology *topology,
                     const struct ga_series *series, const double *starts, struct ga_error *error) {
    int count = dataset->geometries.frame_count;
    *minima = (struct minima){calloc(ga_row(count, 3 * topology->atom_count), sizeof(double)),
                              calloc((size_t)count, sizeof *minima->frames)};
    struct ga_flexible_molecule flexible;
    bool ok = (ga_flex_molecule(&flexible, model, dataset, series, NULL) && minima->xyz &&
               minima->frames) ||
              GA_NO_MEMORY(error);
    flexible.topology = topology;
    ok = ok && ga_relax_frames(&flexible, starts, count, minima->xyz, minima->frames, error);
    free((void *)flexible.varied);
    return ok;
}

/* One that has not quite converged is still near enough to its minimum. */
static bool is_sound(struct ga_relax_verdict verdict) {
    return verdict.status == GA_RELAXED || verdict.status == GA_UNCONVERGED;
}

bool ga_relax_dataset(struct ga_relaxed_rows *rows, const struct ga_torsion_model *model,
                      const struct ga_dataset *dataset, const struct ga_mm_topology *topology,
                      const struct ga_series *series, struct ga_error *error) {
    if (!topology)
        topology = &ga_molecule_of(model, dataset)->topology;
    const double *frames = dataset->geometries.frames;
    *rows = (struct ga_relaxed_rows){.residuals = calloc((size_t)dataset->rows, sizeof(double)),
                                     .rmsds = calloc((size_t)dataset->rows, sizeof(double))};
    struct minima minima;
    bool ok = minimise(&minima, model, dataset, topology, series, frames, error) &&
              ((rows->residuals && rows->rmsds) || GA_NO_MEMORY(error));
    double origin = dataset->conformers[ga_heaviest_row(dataset)].qm_energy;
    for (int row = 0; ok && row < dataset->rows; row++) {
        size_t at = ga_row(row, 3 * topology->atom_count);
        struct ga_relaxed_frame result = minima.frames[row];
        rows->residuals[row] =
            dataset->conformers[row].qm_energy - origin - ga_tame_energy(result.energy);
        rows->rmsds[row] = ga_heavy_atom_rmsd(topology, frames + at, minima.xyz + at);
        if (is_sound(result.verdict) || ga_row_weight(dataset->row_weights, row) == 0 ||
            rows->failures++ > 0)
            continue;
        ga_error_set(&rows->first_failure, (struct ga_place){0}, "when conformer %d is minimised, ",
                     row + 1);
        ga_explain_verdict(topology, minima.xyz + at, result.verdict, &rows->first_failure);
    }
    minima_free(&minima);
    return ok;
}

void ga_relaxed_rows_free(struct ga_relaxed_rows *rows) {
    free(rows->residuals);
    free(rows->rmsds);
    rows->residuals = rows->rmsds = NULL;
}

static double energy_at(const struct ga_mm_topology *topology, const double *xyz) {
    struct ga_mm_energy energy;
    struct ga_error ignored;
    return ga_mm_energy(topology, xyz, (struct ga_place){0}, &energy, &ignored) ? energy.total
                                                                                : INFINITY;
}

static double strain_as_held(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                             const struct ga_series *series) {
    const struct ga_geometries *geometries = &dataset->geometries;
    const struct ga_mm_topology *topology = &ga_molecule_of(model, dataset)->topology;
    struct minima before = {0};
    struct minima after = {0};
    struct ga_error ignored; /* a molecule that cannot be minimised has no frames here */
    bool ok = minimise(&before, model, dataset, topology, NULL, geometries->frames, &ignored) &&
              minimise(&after, model, dataset, topology, series, before.xyz, &ignored);
    double most = ok ? 0 : NAN;
    for (int i = 0; ok && i < geometries->frame_count; i++) {
        size_t at = ga_row(i, 3 * topology->atom_count);
        if (is_sound(before.frames[i].verdict))
            most = fmax(most,
                        energy_at(topology, after.xyz + at) - energy_at(topology, before.xyz + at));
    }
    minima_free(&before);
    minima_free(&after);
    return most;
}

/* The proper about the same bond that shares the fewest ends with this one. */
static struct ga_held_dihedral other_hold(const struct ga_mm_topology *topology,
                                          struct ga_held_dihedral held) {
    int own = ga_proper_index(topology, held.atoms);
    if (own < 0)
        return held;
    const int *atoms = topology->propers[own].atoms;
    for (int i = 0, most = 0; i < topology->proper_count; i++) {
        const int *other = topology->propers[i].atoms;
        int differing = (other[0] != atoms[0]) + (other[3] != atoms[3]);
        if (other[1] == atoms[1] && other[2] == atoms[2] && differing > most) {
            most = differing;
            memcpy(held.atoms, other, sizeof held.atoms);
        }
    }
    return held;
}

/* A hold bears all the torque of its own dihedral's terms, and so hides them. So each bond is held
 * by one proper, and then by another. */
double ga_strain_of(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                    const struct ga_series *series) {
    if (dataset->geometries.relaxes || dataset->geometries.frame_count == 0)
        return 0;
    struct ga_dataset again = *dataset;
    struct ga_dihedral_list *held = &again.geometries.held;
    held->items = calloc((size_t)held->count + 1, sizeof *held->items);
    if (!held->items)
        return NAN;
    for (int i = 0; i < held->count; i++)
        held->items[i] = other_hold(&ga_molecule_of(model, dataset)->topology,
                                    dataset->geometries.held.items[i]);
    double first = strain_as_held(model, dataset, series);
    double second = strain_as_held(model, &again, series);
    free(held->items);
    return isnan(first + second) ? NAN : fmax(first, second);
}
