#include "lib/chem/mm/torsions.h"

#include <stdio.h>
#include <string.h>

#include "lib/chem/mm/graph.h"

enum { MOST_LISTED = 12 };

struct ga_mm_label ga_atom_label(const struct ga_prmtop *prmtop, int atom) {
    return ga_atoms_label(prmtop, &atom, 1);
}

struct ga_mm_label ga_atoms_label(const struct ga_prmtop *prmtop, const int *atoms, int count) {
    struct ga_mm_label label = {""};
    for (int i = 0; i < count; i++) {
        const struct ga_mm_atom *atom = &prmtop->atoms[atoms[i]];
        size_t used = strlen(label.text);
        snprintf(label.text + used, sizeof label.text - used, "%s%d:%s", i > 0 ? "-" : "",
                 atom->residue + 1, atom->name);
    }
    return label;
}

static struct ga_mm_label join_types(const struct ga_prmtop *prmtop, int a, int b, int c, int d) {
    const struct ga_mm_atom *atoms = prmtop->atoms;
    struct ga_mm_label label;
    snprintf(label.text, sizeof label.text, "%s-%s-%s-%s", atoms[a].type, atoms[b].type,
             atoms[c].type, atoms[d].type);
    return label;
}

struct ga_mm_label ga_types_in_order(const struct ga_prmtop *prmtop,
                                     const struct ga_mm_dihedral *dihedral) {
    const int *at = dihedral->atoms;
    return join_types(prmtop, at[0], at[1], at[2], at[3]);
}

struct ga_mm_label ga_types_label(const struct ga_prmtop *prmtop,
                                  const struct ga_mm_dihedral *dihedral) {
    const int *at = dihedral->atoms;
    struct ga_mm_label forward = ga_types_in_order(prmtop, dihedral);
    struct ga_mm_label backward = join_types(prmtop, at[3], at[2], at[1], at[0]);
    return strcmp(forward.text, backward.text) <= 0 ? forward : backward;
}

int ga_next_of_type(const struct ga_prmtop *prmtop, const char *const types[4], int from) {
    for (int proper = from; proper < prmtop->proper_count; proper++) {
        bool forward = true;
        bool backward = true;
        for (int i = 0; i < 4; i++) {
            const char *type = prmtop->atoms[prmtop->propers[proper].atoms[i]].type;
            forward = forward && strcmp(type, types[i]) == 0;
            backward = backward && strcmp(type, types[3 - i]) == 0;
        }
        if (forward || backward)
            return proper;
    }
    return -1;
}

static int order_of_middle(const struct ga_prmtop *prmtop, int proper, int bond) {
    return ga_order_of_atoms(prmtop->propers[proper].atoms + 1, prmtop->bonds[bond].atoms, 2);
}

int ga_propers_about(const struct ga_prmtop *prmtop, int bond, int *count) {
    int first = 0;
    for (int end = prmtop->proper_count; first < end;) {
        int middle = first + (end - first) / 2;
        if (order_of_middle(prmtop, middle, bond) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < prmtop->proper_count &&
           order_of_middle(prmtop, first + *count, bond) == 0)
        ++*count;
    return first;
}

bool ga_atom_is_named(const struct ga_prmtop *prmtop, int atom, const char *name) {
    const struct ga_mm_atom *it = &prmtop->atoms[atom];
    const char *colon = strchr(name, ':');
    if (strcmp(colon ? colon + 1 : name, it->name) != 0)
        return false;
    if (!colon)
        return true;
    char forms[3][40];
    snprintf(forms[0], sizeof *forms, "%d:%s", it->residue + 1, it->name);
    snprintf(forms[1], sizeof *forms, "%s:%s", it->residue_name, it->name);
    snprintf(forms[2], sizeof *forms, "%s%d:%s", it->residue_name, it->residue + 1, it->name);
    return strcmp(name, forms[0]) == 0 || strcmp(name, forms[1]) == 0 ||
           strcmp(name, forms[2]) == 0;
}

int ga_next_named_bond(const struct ga_prmtop *prmtop, const char *const names[2], int from) {
    for (int bond = from; bond < prmtop->bond_count; bond++) {
        const int *atoms = prmtop->bonds[bond].atoms;
        for (int end = 0; end < 2; end++)
            if (ga_atom_is_named(prmtop, atoms[end], names[0]) &&
                ga_atom_is_named(prmtop, atoms[1 - end], names[1]))
                return bond;
    }
    return -1;
}

static void add_bonds_of(const struct ga_prmtop *prmtop, const char *name, struct ga_error *error) {
    int listed = 0;
    for (int i = 0; i < prmtop->atom_count && listed < MOST_LISTED / 2; i++) {
        if (!ga_atom_is_named(prmtop, i, name))
            continue;
        const struct ga_mm_atom *atom = &prmtop->atoms[i];
        ga_error_add(error, "; %s is bonded to%s", ga_atom_label(prmtop, i).text,
                     atom->neighbour_count == 0 ? " nothing" : "");
        for (int j = 0; j < atom->neighbour_count; j++)
            ga_error_add(error, "%s %s", j > 0 ? "," : "",
                         ga_atom_label(prmtop, atom->neighbours[j]).text);
        listed++;
    }
    if (listed == 0)
        ga_error_add(error, "; no atom is named %s", name);
}

static void add_named_bonds(const struct ga_prmtop *prmtop, const char *const names[2],
                            struct ga_error *error) {
    int bond = ga_next_named_bond(prmtop, names, 0);
    for (int listed = 0; bond >= 0 && listed < MOST_LISTED; listed++) {
        ga_error_add(error, "%s %s", listed > 0 ? "," : "",
                     ga_atoms_label(prmtop, prmtop->bonds[bond].atoms, 2).text);
        bond = ga_next_named_bond(prmtop, names, bond + 1);
    }
    if (bond >= 0)
        ga_error_add(error, " and more");
}

bool ga_find_bond(const struct ga_prmtop *prmtop, const char *const names[2], struct ga_place place,
                  int *bond, struct ga_error *error) {
    *bond = ga_next_named_bond(prmtop, names, 0);
    if (*bond < 0) {
        ga_error_set(error, place, "%s has no bond %s-%s", prmtop->file, names[0], names[1]);
        add_bonds_of(prmtop, names[0], error);
        add_bonds_of(prmtop, names[1], error);
        return false;
    }
    if (ga_next_named_bond(prmtop, names, *bond + 1) >= 0) {
        ga_error_set(error, place,
                     "%s has several bonds %s-%s; name one with its residue:", prmtop->file,
                     names[0], names[1]);
        add_named_bonds(prmtop, names, error);
        return false;
    }
    int count = 0;
    ga_propers_about(prmtop, *bond, &count);
    return count > 0 || GA_FAIL_AT(error, place, "the bond %s-%s of %s is the middle of no torsion",
                                   names[0], names[1], prmtop->file);
}

struct ga_mm_term ga_sum_of_terms(const struct ga_mm_dihedral *dihedral, int periodicity) {
    struct ga_mm_term sum = {.periodicity = periodicity};
    for (int i = 0; i < dihedral->term_count; i++) {
        const struct ga_mm_term *term = &dihedral->terms[i];
        if (term->periodicity == periodicity) {
            sum.height += term->height;
            sum.cosine += term->cosine;
            sum.sine += term->sine;
        }
    }
    return sum;
}
