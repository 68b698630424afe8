#include "lib/torsion/prep/old_terms.h"

#include <math.h>
#include <stdlib.h>

#include "lib/chem/mm/mm.h"
#include "lib/torsion/prep/instances.h"
#include "lib/torsion/series.h"

/* Above the rounding of a prmtop's nine digits, and below any difference that was meant. */
static const double same_within = 1e-6;

struct sighting {
    const struct ga_dataset_entry *dataset; /* NULL until seen */
    const struct ga_mm_dihedral *proper;
};

/* The instances of one type with which the others are compared. */
struct witnesses {
    struct sighting terms, scaling;
    bool cautioned;
};

/* The terms that a frcmod would need to rebuild this dihedral, up to the highest periodicity. */
static struct ga_series series_of(const struct ga_mm_dihedral *dihedral) {
    struct ga_series series = {0};
    for (int i = 0; i < dihedral->term_count; i++) {
        const struct ga_mm_term *term = &dihedral->terms[i];
        if (term->periodicity >= 1 && term->periodicity <= GA_HIGHEST_PERIODICITY)
            ga_series_add(&series, term->periodicity,
                          (struct ga_amber_term){term->height, term->phase});
    }
    return series;
}

static const struct ga_mm_topology *topology_of(struct sighting seen) {
    return &seen.dataset->molecule->topology;
}

static struct ga_mm_label atoms_of(struct sighting seen) {
    return ga_atoms_label(topology_of(seen), seen.proper->atoms, 4);
}

static bool check_rebuildable(struct sighting seen, const char *type, struct ga_error *error) {
    if (seen.proper->pair_is_lost)
        return GA_FAIL_IN(error, topology_of(seen)->file,
                          "%s (%s) has no 1-4 pair, as when its terms are deleted, but tleap would "
                          "restore it; give the topology as tleap built it, with the old terms",
                          atoms_of(seen).text, type);
    for (int i = 0; i < seen.proper->term_count; i++) {
        const struct ga_mm_term *term = &seen.proper->terms[i];
        if (term->periodicity > GA_HIGHEST_PERIODICITY && term->height != 0)
            return GA_FAIL_IN(error, topology_of(seen)->file,
                              "%s has a term of periodicity %d, and none above %d can be kept or "
                              "fitted; leave that type out of the fit",
                              type, term->periodicity, GA_HIGHEST_PERIODICITY);
    }
    return true;
}

static bool compare_terms(struct ga_torsion_model *model, int type, const char *text,
                          struct sighting seen, struct witnesses *first, struct ga_error *error) {
    struct ga_series series = series_of(seen.proper);
    struct ga_series *base = &model->base[type].series;
    if (!first->terms.dataset) {
        first->terms = seen;
        *base = series;
    }
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        if (fabs(series.amplitudes[n][GA_COSINE] - base->amplitudes[n][GA_COSINE]) <= same_within &&
            fabs(series.amplitudes[n][GA_SINE] - base->amplitudes[n][GA_SINE]) <= same_within)
            continue;
        if (model->types[type].genes[n] < 0)
            return GA_FAIL_IN(error, topology_of(seen)->file,
                              "%s has another term of periodicity %d at %s than at %s in %s, and "
                              "a frcmod can keep only one; fit that periodicity too, or build the "
                              "topologies with one force field",
                              text, n, atoms_of(seen).text, atoms_of(first->terms).text,
                              topology_of(first->terms)->file);
        if (!first->cautioned)
            ga_buffer_print(&model->cautions,
                            "%s has other old terms at %s in %s than at %s in %s: each was "
                            "subtracted, but the restraint and the base score take the latter for "
                            "all; check that the topologies share a force field\n",
                            text, atoms_of(seen).text, seen.dataset->name,
                            atoms_of(first->terms).text, first->terms.dataset->name);
        first->cautioned = true;
    }
    return true;
}

static double unless_default(double divisor, double usual) {
    return fabs(divisor - usual) <= same_within || divisor < 0 ? 0 : divisor;
}

/* In a ring, two dihedrals can share their end atoms. Only the one that counts the pair matters. */
static bool compare_scaling(struct ga_torsion_parameters *base, const char *text,
                            struct sighting seen, struct sighting *first, struct ga_error *error) {
    const struct ga_mm_dihedral *proper = seen.proper;
    if (!first->dataset || (proper->has_pair && !first->proper->has_pair)) {
        *first = seen;
        base->scee = unless_default(proper->scee, GA_DEFAULT_SCEE);
        base->scnb = unless_default(proper->scnb, GA_DEFAULT_SCNB);
    }
    if (!proper->has_pair || (fabs(proper->scee - first->proper->scee) <= same_within &&
                              fabs(proper->scnb - first->proper->scnb) <= same_within))
        return true;
    return GA_FAIL_IN(error, topology_of(seen)->file,
                      "%s has SCEE=%g and SCNB=%g at %s, but %g and %g at %s in %s, and a frcmod "
                      "can keep only one pair; build the topologies with one force field",
                      text, proper->scee, proper->scnb, atoms_of(seen).text, first->proper->scee,
                      first->proper->scnb, atoms_of(*first).text, topology_of(*first)->file);
}

static bool gather_from(struct ga_torsion_model *model, const struct ga_dataset_entry *dataset,
                        struct witnesses *witnesses, struct ga_error *error) {
    const struct ga_mm_topology *topology = &dataset->molecule->topology;
    struct sighting unpaired = {0};
    for (int i = 0; i < topology->proper_count; i++) {
        struct sighting seen = {dataset, &topology->propers[i]};
        int type = ga_fitted_type_of(model, topology, seen.proper);
        if (type < 0) {
            unpaired = seen.proper->pair_is_lost && !unpaired.dataset ? seen : unpaired;
            continue;
        }
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[type], false, text);
        if (!check_rebuildable(seen, text, error) ||
            !compare_terms(model, type, text, seen, &witnesses[type], error) ||
            !compare_scaling(&model->base[type], text, seen, &witnesses[type].scaling, error))
            return false;
    }
    if (unpaired.dataset)
        ga_buffer_print(&model->cautions,
                        "in %s, %s has no 1-4 pair, as when its terms are deleted: a topology that "
                        "tleap rebuilds will have one, and other energies\n",
                        dataset->name, atoms_of(unpaired).text);
    return true;
}

bool ga_gather_old_terms(struct ga_torsion_model *model, const struct ga_dataset_list *list,
                         struct ga_error *error) {
    model->keeps_unfitted = true;
    model->base = calloc((size_t)model->type_count, sizeof *model->base);
    struct witnesses *witnesses = calloc((size_t)model->type_count, sizeof *witnesses);
    bool ok = (model->base && witnesses) || GA_NO_MEMORY(error);
    /* Molecules are listed in order of first use, so this visits each once. */
    for (int i = 0, visited = 0; ok && i < list->count; i++) {
        if (list->entries[i].molecule == &list->molecules[visited]) {
            ok = gather_from(model, &list->entries[i], witnesses, error);
            visited++;
        }
    }
    free(witnesses);
    return ok;
}

void ga_caution_about_phases(struct ga_torsion_model *model) {
    for (int type = 0; !model->free_phases && type < model->type_count; type++) {
        const struct ga_series *base = &model->base[type].series;
        int n = 1;
        while (n <= GA_HIGHEST_PERIODICITY && (model->types[type].genes[n] < 0 ||
                                               fabs(base->amplitudes[n][GA_SINE]) <= same_within))
            n++;
        if (n > GA_HIGHEST_PERIODICITY)
            continue;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[type], false, text);
        ga_buffer_print(&model->cautions,
                        "the old term %s:%d has a phase of %g degrees, and the fit replaces it "
                        "with one of 0 or 180; set 'phases: free', or leave that periodicity out\n",
                        text, n, ga_series_term(base, n).phase);
    }
}
