#include "lib/torsion/check/uptake.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/amber/amber.h"
#include "lib/chem/mm/mm.h"

/* A pair that another torsion of a ring counts is scaled as that torsion's type says. */
static bool has_scaling(const struct ga_mm_dihedral *proper, const struct ga_frcmod_entry *entry) {
    if (!proper->has_pair)
        return !proper->pair_is_lost;
    return fabs(proper->scee / entry->scee - 1) < 1e-6 &&
           fabs(proper->scnb / entry->scnb - 1) < 1e-6;
}

static enum ga_uptake_state state_of(const struct ga_mm_dihedral *proper,
                                     const struct ga_frcmod_entry *entry) {
    bool terms = ga_has_terms_of_entry(proper, entry);
    if (terms && has_scaling(proper, entry))
        return GA_TAKEN;
    if (entry->is_wildcard)
        return GA_OVERRULED;
    return terms ? GA_OTHER_SCALING : GA_OTHER_TERMS;
}

bool ga_uptake_find(struct ga_uptake *uptake, const struct ga_mm_topology *topology,
                    struct ga_frcmod *frcmod, struct ga_error *error) {
    *uptake = (struct ga_uptake){.topology = topology};
    for (int i = 0; i < topology->proper_count; i++) {
        struct ga_torsion_type type;
        struct ga_frcmod_entry entry = {0};
        if (ga_type_of_dihedral(topology, &topology->propers[i], &type) &&
            !ga_frcmod_look_up(frcmod, &type, &entry, error))
            return false;
        if (!entry.first)
            continue;
        struct ga_set_torsion *torsion =
            ga_array_push(&uptake->torsions, &uptake->count, sizeof *torsion);
        if (!torsion)
            return GA_NO_MEMORY(error);
        *torsion = (struct ga_set_torsion){i, state_of(&topology->propers[i], &entry), entry.first};
        uptake->totals[torsion->state]++;
    }
    return true;
}

void ga_uptake_free(struct ga_uptake *uptake) {
    free(uptake->torsions);
    *uptake = (struct ga_uptake){0};
}

/* Starts a message on the torsions in this state, of which there are some. */
static const struct ga_mm_dihedral *name_first(const struct ga_uptake *uptake,
                                               enum ga_uptake_state state, const char *what,
                                               struct ga_error *error) {
    const struct ga_set_torsion *first = uptake->torsions;
    while (first->state != state)
        first++;
    const struct ga_mm_topology *topology = uptake->topology;
    const struct ga_mm_dihedral *proper = &topology->propers[first->proper];
    ga_error_set(error, (struct ga_place){topology->file, 0},
                 "it lacks the frcmod's %s in %d of %d torsions, such as %s (%s:%ld)", what,
                 uptake->totals[state], uptake->count,
                 ga_atoms_label(topology, proper->atoms, 4).text, first->entry->place.file,
                 first->entry->place.line);
    return proper;
}

bool ga_uptake_judge(const struct ga_uptake *uptake, const struct ga_frcmod *frcmod,
                     struct ga_error *error) {
    const int *totals = uptake->totals;
    if (uptake->count == 0)
        return GA_FAIL_IN(error, uptake->topology->file,
                          "none of its torsions has a type of %s, so the frcmod does nothing "
                          "here; build it with the force field of the fit, whose atom types these "
                          "are",
                          frcmod->file);
    if (totals[GA_OTHER_TERMS] > 0 || totals[GA_OVERRULED] == uptake->count) {
        name_first(uptake, totals[GA_OTHER_TERMS] > 0 ? GA_OTHER_TERMS : GA_OVERRULED, "terms",
                   error);
        ga_error_add(error,
                     "; tleap keeps the parameters that it loads last, so put 'loadamberparams %s' "
                     "after every 'source leaprc...' and other frcmod, and save the topology again",
                     frcmod->file);
        return false;
    }
    if (totals[GA_OTHER_SCALING] == 0)
        return true;
    const struct ga_mm_dihedral *proper =
        name_first(uptake, GA_OTHER_SCALING, "1-4 scaling", error);
    if (proper->has_pair)
        ga_error_add(error, ", which has SCEE=%g and SCNB=%g", proper->scee, proper->scnb);
    else
        ga_error_add(error, ", whose end atoms have no 1-4 energy at all");
    ga_error_add(error, "; build it again in tleap with this frcmod loaded last, and do not edit "
                        "its dihedrals afterwards");
    return false;
}
