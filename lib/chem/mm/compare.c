/* What changed between two topologies of one molecule, as when tleap has loaded a frcmod. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/mm/mm.h"

struct comparison {
    const struct ga_mm_topology *a, *b;
    struct ga_topology_changes *changes;
};

/* Programs round differently, and tleap's pi is 4e-7 too large. */
static bool differ(double a, double b) {
    return fabs(a - b) > 1e-8 + 1e-6 * fabs(a);
}

static bool has_bonds_of(const struct ga_mm_topology *one, const struct ga_mm_topology *other,
                         struct ga_error *error) {
    for (int i = 0; i < one->bond_count; i++) {
        const int *atoms = one->bonds[i].atoms;
        if (!ga_are_bonded(other, atoms[0], atoms[1])) {
            ga_error_add(error, "only %s has the bond %s", one->file,
                         ga_atoms_label(one, atoms, 2).text);
            return false;
        }
    }
    return true;
}

bool ga_check_same_molecule(const struct ga_mm_topology *original,
                            const struct ga_mm_topology *rebuilt, struct ga_error *error) {
    ga_error_set(error, (struct ga_place){rebuilt->file, 0},
                 "not the molecule of %s, with its atoms in the same order: ", original->file);
    if (rebuilt->atom_count != original->atom_count) {
        ga_error_add(error, "it has %d atoms, not %d", rebuilt->atom_count, original->atom_count);
        return false;
    }
    for (int i = 0; i < original->atom_count; i++) {
        int expected = original->atoms[i].element;
        int found = rebuilt->atoms[i].element;
        if (expected != 0 && found != 0 && found != expected) {
            ga_error_add(error, "atom %d, %s, has the atomic number %d, not %d", i + 1,
                         ga_atom_label(rebuilt, i).text, found, expected);
            return false;
        }
    }
    return has_bonds_of(original, rebuilt, error) && has_bonds_of(rebuilt, original, error);
}

/* Whether the two differ at any periodicity that the first has. */
static bool departs_from(const struct ga_mm_dihedral *one, const struct ga_mm_dihedral *other) {
    for (int i = 0; i < one->term_count; i++) {
        int periodicity = one->terms[i].periodicity;
        struct ga_mm_term a = ga_sum_of_terms(one, periodicity);
        struct ga_mm_term b = ga_sum_of_terms(other, periodicity);
        /* tleap's pi turns a phase of 360 degrees by 3e-6. */
        double tolerance = 1e-8 + 1e-5 * fabs(a.height);
        if (periodicity > 0 && fabs(a.cosine - b.cosine) + fabs(a.sine - b.sine) > tolerance)
            return true;
    }
    return false;
}

static bool terms_differ(const struct ga_mm_dihedral *a, const struct ga_mm_dihedral *b) {
    return departs_from(a, b) || departs_from(b, a);
}

static bool pairs_differ(const struct ga_mm_dihedral *a, const struct ga_mm_dihedral *b) {
    return a->has_pair != b->has_pair ||
           (a->has_pair && (differ(a->scee, b->scee) || differ(a->scnb, b->scnb)));
}

/* The proper itself, if nothing counts its pair. */
static const struct ga_mm_dihedral *pair_owner(const struct ga_mm_topology *topology, int proper) {
    int owner = topology->propers[proper].pair_owner;
    return &topology->propers[owner < 0 ? proper : owner];
}

static bool compare_propers(const struct comparison *both) {
    struct ga_topology_changes *changes = both->changes;
    for (int i = 0; i < both->a->proper_count; i++) {
        bool terms = terms_differ(&both->a->propers[i], &both->b->propers[i]);
        bool scaling = pairs_differ(pair_owner(both->a, i), pair_owner(both->b, i));
        if (!terms && !scaling)
            continue;
        struct ga_changed_proper *changed =
            ga_array_push(&changes->propers, &changes->proper_count, sizeof *changed);
        if (!changed)
            return false;
        *changed = (struct ga_changed_proper){i, terms, scaling};
    }
    return true;
}

static void note(const struct comparison *both, enum ga_mm_part part, const int *atoms, int count) {
    struct ga_other_change *change = &both->changes->others[part];
    if (change->count++ == 0)
        snprintf(change->first, sizeof change->first, "%s",
                 ga_atoms_label(both->a, atoms, count).text);
}

static void compare_atom(const struct comparison *both, int atom) {
    const struct ga_mm_atom *a = &both->a->atoms[atom], *b = &both->b->atoms[atom];
    if (strcmp(a->name, b->name) != 0 || strcmp(a->residue_name, b->residue_name) != 0 ||
        a->residue != b->residue)
        note(both, GA_MM_NAMES, &atom, 1);
    if (strcmp(a->type, b->type) != 0)
        note(both, GA_MM_TYPES, &atom, 1);
    if (differ(a->mass, b->mass))
        note(both, GA_MM_MASSES, &atom, 1);
    if (differ(a->charge, b->charge))
        note(both, GA_MM_CHARGES, &atom, 1);
    if (a->excluded_count != b->excluded_count ||
        ga_order_of_atoms(a->excluded, b->excluded, a->excluded_count) != 0)
        note(both, GA_MM_EXCLUSIONS, &atom, 1);
}

/* By pairs of atoms, since the two files may number their types differently. */
static void compare_vdw(const struct comparison *both, int atom) {
    for (int other = atom + 1; other < both->a->atom_count; other++) {
        const struct ga_mm_vdw *a = ga_vdw_between(both->a, atom, other);
        const struct ga_mm_vdw *b = ga_vdw_between(both->b, atom, other);
        if (differ(a->repulsion, b->repulsion) || differ(a->dispersion, b->dispersion))
            note(both, GA_MM_VDW, (int[]){atom, other}, 2);
    }
}

static void compare_bonds(const struct comparison *both) {
    for (int i = 0; i < both->a->bond_count; i++) {
        const struct ga_mm_bond *a = &both->a->bonds[i], *b = &both->b->bonds[i];
        if (differ(a->stiffness, b->stiffness) || differ(a->length, b->length))
            note(both, GA_MM_BONDS, a->atoms, 2);
    }
}

/* A sorted list of terms, which the two files need not both have. */
struct term_list {
    enum ga_mm_part part;
    int atom_count;
    const int *(*atoms)(const struct ga_mm_topology *topology, int index); /* NULL past the end */
    bool (*differ)(const struct comparison *both, int in_a, int in_b);
};

static const int *angle_atoms(const struct ga_mm_topology *topology, int index) {
    return index < topology->angle_count ? topology->angles[index].atoms : NULL;
}

static bool angles_differ(const struct comparison *both, int in_a, int in_b) {
    const struct ga_mm_angle *a = &both->a->angles[in_a], *b = &both->b->angles[in_b];
    return differ(a->stiffness, b->stiffness) || differ(a->radians, b->radians);
}

static const int *improper_atoms(const struct ga_mm_topology *topology, int index) {
    return index < topology->improper_count ? topology->impropers[index].atoms : NULL;
}

static bool impropers_differ(const struct comparison *both, int in_a, int in_b) {
    const struct ga_mm_dihedral *a = &both->a->impropers[in_a], *b = &both->b->impropers[in_b];
    return terms_differ(a, b) || pairs_differ(a, b);
}

static const int *cmap_atoms(const struct ga_mm_topology *topology, int index) {
    return index < topology->cmap_count ? topology->cmaps[index].atoms : NULL;
}

static bool cmaps_differ(const struct comparison *both, int in_a, int in_b) {
    const struct ga_cmap_grid *a = &both->a->grids[both->a->cmaps[in_a].grid];
    const struct ga_cmap_grid *b = &both->b->grids[both->b->cmaps[in_b].grid];
    if (a->resolution != b->resolution)
        return true;
    for (int i = 0; i < a->resolution * a->resolution; i++)
        if (differ(a->nodes[i].value, b->nodes[i].value))
            return true;
    return false;
}

static void compare_list(const struct comparison *both, struct term_list list) {
    for (int in_a = 0, in_b = 0;;) {
        const int *a = list.atoms(both->a, in_a);
        const int *b = list.atoms(both->b, in_b);
        if (!a && !b)
            return;
        int order = a && b ? ga_order_of_atoms(a, b, list.atom_count) : !a - !b;
        if (order != 0 || list.differ(both, in_a, in_b))
            note(both, list.part, order <= 0 ? a : b, list.atom_count);
        in_a += order <= 0;
        in_b += order >= 0;
    }
}

bool ga_topology_compare(const struct ga_mm_topology *original,
                         const struct ga_mm_topology *rebuilt, struct ga_topology_changes *changes,
                         struct ga_error *error) {
    static const char *const parts[GA_MM_PARTS] = {
        [GA_MM_NAMES] = "names of atoms or residues",
        [GA_MM_TYPES] = "atom types",
        [GA_MM_MASSES] = "masses",
        [GA_MM_CHARGES] = "charges",
        [GA_MM_VDW] = "Lennard-Jones pairs",
        [GA_MM_EXCLUSIONS] = "exclusion lists",
        [GA_MM_BONDS] = "bonds",
        [GA_MM_ANGLES] = "angles",
        [GA_MM_IMPROPERS] = "impropers",
        [GA_MM_CMAPS] = "CMAP terms",
    };
    *changes = (struct ga_topology_changes){0};
    for (int part = 0; part < GA_MM_PARTS; part++)
        changes->others[part].what = parts[part];
    if (!ga_check_same_molecule(original, rebuilt, error))
        return false;
    const struct comparison both = {original, rebuilt, changes};
    for (int atom = 0; atom < original->atom_count; atom++) {
        compare_atom(&both, atom);
        compare_vdw(&both, atom);
    }
    compare_bonds(&both);
    compare_list(&both, (struct term_list){GA_MM_ANGLES, 3, angle_atoms, angles_differ});
    compare_list(&both, (struct term_list){GA_MM_IMPROPERS, 4, improper_atoms, impropers_differ});
    compare_list(&both, (struct term_list){GA_MM_CMAPS, 5, cmap_atoms, cmaps_differ});
    return compare_propers(&both) || GA_NO_MEMORY(error);
}

void ga_topology_changes_free(struct ga_topology_changes *changes) {
    free(changes->propers);
    *changes = (struct ga_topology_changes){0};
}
