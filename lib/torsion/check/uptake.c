#include "lib/torsion/check/uptake.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/amber/frcmod_entries.h"
#include "lib/chem/mm/torsions.h"

/* False if a frcmod could not name these types. */
static bool type_of(const struct ga_prmtop *prmtop, const struct ga_mm_dihedral *proper,
                    struct ga_torsion_type *type) {
    *type = (struct ga_torsion_type){0};
    for (int i = 0; i < 4; i++) {
        const char *name = prmtop->atoms[proper->atoms[i]].type;
        if (strlen(name) >= sizeof type->atoms[i])
            return false;
        memcpy(type->atoms[i], name, strlen(name));
    }
    return true;
}

/* tleap's pi is inexact, and sander takes a phase within 0.001 radians of pi for pi. */
static bool has_term(const struct ga_mm_dihedral *proper, const struct ga_frcmod_entry *entry,
                     int n) {
    struct ga_mm_term found = ga_sum_of_terms(proper, n);
    double share = fabs(entry->terms[n].phase - 180) < 0.06 ? 1.1e-3 : 1e-5;
    return hypot(found.cosine - entry->series.cosine[n], found.sine - entry->series.sine[n]) <=
           1e-7 + share * fabs(entry->terms[n].height);
}

static bool has_terms(const struct ga_mm_dihedral *proper, const struct ga_frcmod_entry *entry) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if ((entry->listed[n] || !entry->is_wildcard) && !has_term(proper, entry, n))
            return false;
    for (int i = 0; i < proper->term_count && !entry->is_wildcard; i++)
        if (proper->terms[i].periodicity > GA_HIGHEST_PERIODICITY && proper->terms[i].height != 0)
            return false;
    return true;
}

/* A pair that another torsion of a ring counts is scaled as that torsion's type says. */
static bool has_scaling(const struct ga_mm_dihedral *proper, const struct ga_frcmod_entry *entry) {
    if (!proper->has_pair)
        return !proper->pair_is_lost;
    return fabs(proper->scee / entry->scee - 1) < 1e-6 &&
           fabs(proper->scnb / entry->scnb - 1) < 1e-6;
}

static enum ga_uptake_state state_of(const struct ga_mm_dihedral *proper,
                                     const struct ga_frcmod_entry *entry) {
    bool terms = has_terms(proper, entry);
    if (terms && has_scaling(proper, entry))
        return GA_TAKEN;
    if (entry->is_wildcard)
        return GA_OVERRULED;
    return terms ? GA_OTHER_SCALING : GA_OTHER_TERMS;
}

bool ga_uptake_find(struct ga_uptake *uptake, const struct ga_prmtop *prmtop,
                    struct ga_frcmod *frcmod, struct ga_error *error) {
    *uptake = (struct ga_uptake){.prmtop = prmtop};
    for (int i = 0; i < prmtop->proper_count; i++) {
        struct ga_torsion_type type;
        struct ga_frcmod_entry entry = {0};
        if (type_of(prmtop, &prmtop->propers[i], &type) &&
            !ga_frcmod_look_up(frcmod, &type, &entry, error))
            return false;
        if (!entry.first)
            continue;
        struct ga_set_torsion *torsion =
            ga_array_push(&uptake->torsions, &uptake->count, sizeof *torsion);
        if (!torsion)
            return GA_NO_MEMORY(error);
        *torsion = (struct ga_set_torsion){i, state_of(&prmtop->propers[i], &entry), entry.first};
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
    const struct ga_prmtop *prmtop = uptake->prmtop;
    const struct ga_mm_dihedral *proper = &prmtop->propers[first->proper];
    ga_error_set(error, (struct ga_place){prmtop->file, 0},
                 "it lacks the frcmod's %s in %d of %d torsions, such as %s (%s:%ld)", what,
                 uptake->totals[state], uptake->count,
                 ga_atoms_label(prmtop, proper->atoms, 4).text, first->entry->place.file,
                 first->entry->place.line);
    return proper;
}

bool ga_uptake_judge(const struct ga_uptake *uptake, const struct ga_frcmod *frcmod,
                     struct ga_error *error) {
    const int *totals = uptake->totals;
    if (uptake->count == 0)
        return GA_FAIL_IN(error, uptake->prmtop->file,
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
