#include "lib/torsion/check/prediction.h"

#include <stdlib.h>

#include "lib/chem/mm/mm.h"
#include "lib/torsion/check/residuals.h"

#define SAME_RECIPE "build it as that was built, with only the frcmod added"

/* In kcal/mol. Above what sander's rounding of a phase near 180 degrees can do. */
static const double score_tolerance = 1e-3;

static bool check_other_terms(const struct ga_mm_topology *original,
                              const struct ga_mm_topology *rebuilt,
                              const struct ga_topology_changes *changes, struct ga_error *error) {
    int parts = 0;
    ga_error_set(error, (struct ga_place){rebuilt->file, 0}, "it also differs from %s in its",
                 original->file);
    for (int part = 0; part < GA_MM_PARTS; part++) {
        const struct ga_other_change *change = &changes->others[part];
        if (change->count > 0 && part != GA_MM_NAMES && part != GA_MM_MASSES)
            ga_error_add(error, "%s %s (%d, such as %s)", parts++ > 0 ? "," : "", change->what,
                         change->count, change->first);
    }
    ga_error_add(error, ", so the predicted score does not hold for it; " SAME_RECIPE);
    return parts == 0;
}

static bool is_set(const struct ga_uptake *uptake, int proper) {
    for (int i = 0; i < uptake->count; i++)
        if (uptake->torsions[i].proper == proper)
            return uptake->torsions[i].state == GA_TAKEN;
    return false;
}

static bool check_propers(const struct ga_mm_topology *original,
                          const struct ga_mm_topology *rebuilt, const struct ga_uptake *uptake,
                          const struct ga_topology_changes *changes, struct ga_error *error) {
    for (int i = 0; i < changes->proper_count; i++) {
        const struct ga_changed_proper *change = &changes->propers[i];
        const struct ga_mm_dihedral *proper = &rebuilt->propers[change->proper];
        bool set = is_set(uptake, change->proper);
        if (set && !change->scaling)
            continue;
        ga_error_set(error, (struct ga_place){rebuilt->file, 0},
                     "the torsion %s, of type %s, has other %s than in %s, so the predicted score "
                     "does not hold; ",
                     ga_atoms_label(rebuilt, proper->atoms, 4).text,
                     ga_types_label(rebuilt, proper).text,
                     change->scaling ? "1-4 scaling" : "terms", original->file);
        const struct ga_mm_dihedral *old = &original->propers[change->proper];
        if (set)
            ga_error_add(error, "end that type's lines in the frcmod with SCEE=%g SCNB=%g",
                         old->scee, old->scnb);
        else
            ga_error_add(error, SAME_RECIPE);
        return false;
    }
    return true;
}

bool ga_check_only_torsions_changed(const struct ga_mm_topology *original,
                                    const struct ga_mm_topology *rebuilt,
                                    const struct ga_uptake *uptake, int *changed,
                                    struct ga_error *error) {
    struct ga_topology_changes changes;
    bool ok = ga_topology_compare(original, rebuilt, &changes, error) &&
              check_other_terms(original, rebuilt, &changes, error) &&
              check_propers(original, rebuilt, uptake, &changes, error);
    *changed = changes.proper_count;
    ga_topology_changes_free(&changes);
    return ok;
}

static bool score_dataset(const struct ga_review *review, int index,
                          const struct ga_dataset_entry *entry,
                          const struct ga_mm_topology *rebuilt, double *score,
                          struct ga_error *error) {
    const struct ga_dataset *dataset = &review->model->datasets[index];
    double *residuals = calloc((size_t)dataset->rows, sizeof *residuals);
    bool ok = (residuals || GA_NO_MEMORY(error)) &&
              ga_rebuilt_residuals(entry, rebuilt, dataset->rows, review->datasets[index].before,
                                   residuals, error);
    if (ok)
        *score =
            dataset->weight * ga_mean_pair_error(residuals, dataset->row_weights, dataset->rows);
    free(residuals);
    return ok && (!isnan(*score) || GA_NO_MEMORY(error));
}

bool ga_check_prediction(const struct ga_review *review, const struct ga_dataset_list *datasets,
                         const struct ga_molecule *molecule, const struct ga_mm_topology *rebuilt,
                         struct ga_buffer *out, struct ga_error *error) {
    int width = (int)strlen("dataset");
    for (int i = 0; i < datasets->count; i++)
        width = ga_max(width, (int)strlen(datasets->entries[i].name));
    ga_buffer_print(out, "%-*s   predicted     full MM\n", width, "dataset");
    const struct ga_dataset_entry *wrong = NULL;
    for (int i = 0; i < datasets->count; i++) {
        const struct ga_dataset_entry *entry = &datasets->entries[i];
        double predicted = review->datasets[i].scores.fitted;
        double score = 0;
        if (entry->molecule != molecule)
            continue;
        if (!score_dataset(review, i, entry, rebuilt, &score, error))
            return false;
        ga_buffer_print(out, "%-*s  %10.6f  %10.6f\n", width, entry->name, predicted, score);
        if (!wrong && fabs(score - predicted) > score_tolerance * entry->weight)
            wrong = entry;
    }
    return !wrong ||
           GA_FAIL_IN(error, rebuilt->file,
                      "its energies do not give dataset '%s' the predicted score, which counts "
                      "only the job's types; add the frcmod's other types to 'fit', or delete them "
                      "from the frcmod",
                      wrong->name);
}
