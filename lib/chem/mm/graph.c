#include "lib/chem/mm/graph.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/base.h"

int ga_order_of_atoms(const int *first, const int *second, int count) {
    for (int i = 0; i < count; i++)
        if (first[i] != second[i])
            return first[i] - second[i];
    return 0;
}

void ga_orient_chain(int *atoms, int count) {
    if (atoms[count / 2 - 1] < atoms[count - count / 2])
        return;
    for (int i = 0, j = count - 1; i < j; i++, j--) {
        int atom = atoms[i];
        atoms[i] = atoms[j];
        atoms[j] = atom;
    }
}

bool ga_are_bonded(const struct ga_prmtop *prmtop, int first, int second) {
    const struct ga_mm_atom *atom = &prmtop->atoms[first];
    for (int i = 0; i < atom->neighbour_count; i++)
        if (atom->neighbours[i] == second)
            return true;
    return false;
}

bool ga_are_close(const struct ga_prmtop *prmtop, int first, int second) {
    const struct ga_mm_atom *atom = &prmtop->atoms[first];
    for (int i = 0; i < atom->neighbour_count; i++)
        if (atom->neighbours[i] == second || ga_are_bonded(prmtop, atom->neighbours[i], second))
            return true;
    return false;
}

static int by_middle_then_ends(const void *left, const void *right) {
    const int *a = ((const struct ga_mm_dihedral *)left)->atoms;
    const int *b = ((const struct ga_mm_dihedral *)right)->atoms;
    int order = ga_order_of_atoms(a + 1, b + 1, 2);
    return order != 0 ? order : ga_order_of_atoms(a, b, 4);
}

int ga_proper_index(const struct ga_prmtop *prmtop, const int atoms[4]) {
    if (prmtop->proper_count == 0)
        return -1;
    struct ga_mm_dihedral key = {0};
    memcpy(key.atoms, atoms, sizeof key.atoms);
    ga_orient_chain(key.atoms, 4);
    const struct ga_mm_dihedral *found = bsearch(
        &key, prmtop->propers, (size_t)prmtop->proper_count, sizeof key, by_middle_then_ends);
    return found ? (int)(found - prmtop->propers) : -1;
}

/* An atom in a depth-first search. */
struct visit {
    int parent;
    int depth;   /* from 1; 0 until it is reached */
    int highest; /* the least depth that its subtree touches, but by the bond to its parent */
    int tried;   /* neighbours */
};

/* A loop, since a long chain would overflow the stack. */
static void search_molecule(const struct ga_prmtop *prmtop, int root, struct visit *visits) {
    visits[root] = (struct visit){.parent = -1, .depth = 1, .highest = 1};
    for (int at = root; at >= 0;) {
        struct visit *here = &visits[at];
        if (here->tried == prmtop->atoms[at].neighbour_count) {
            at = here->parent;
            if (at >= 0 && here->highest < visits[at].highest)
                visits[at].highest = here->highest;
            continue;
        }
        int next = prmtop->atoms[at].neighbours[here->tried++];
        if (visits[next].depth == 0) {
            int depth = here->depth + 1;
            visits[next] = (struct visit){.parent = at, .depth = depth, .highest = depth};
            at = next;
        } else if (next != here->parent && visits[next].depth < here->highest) {
            here->highest = visits[next].depth;
        }
    }
}

static bool hangs_only_from(const struct visit *child, int parent) {
    return child->parent == parent && child->highest == child->depth;
}

bool ga_mark_rotatable_bonds(struct ga_prmtop *prmtop, int *molecule_count) {
    struct visit *visits = calloc((size_t)prmtop->atom_count, sizeof *visits);
    if (!visits)
        return false;
    *molecule_count = 0;
    for (int atom = 0; atom < prmtop->atom_count; atom++) {
        if (visits[atom].depth == 0) {
            search_molecule(prmtop, atom, visits);
            ++*molecule_count;
        }
    }
    for (int i = 0; i < prmtop->bond_count; i++) {
        int a = prmtop->bonds[i].atoms[0];
        int b = prmtop->bonds[i].atoms[1];
        bool in_ring = !hangs_only_from(&visits[a], b) && !hangs_only_from(&visits[b], a);
        prmtop->bonds[i].rotatable = !in_ring && prmtop->atoms[a].neighbour_count > 1 &&
                                     prmtop->atoms[b].neighbour_count > 1;
    }
    free(visits);
    return true;
}

static bool list_propers_about(struct ga_prmtop *prmtop, int b, int c) {
    for (int i = 0; i < prmtop->atoms[b].neighbour_count; i++) {
        for (int j = 0; j < prmtop->atoms[c].neighbour_count; j++) {
            int a = prmtop->atoms[b].neighbours[i];
            int d = prmtop->atoms[c].neighbours[j];
            if (a == c || d == b || a == d)
                continue;
            struct ga_mm_dihedral *proper =
                ga_array_push(&prmtop->propers, &prmtop->proper_count, sizeof *proper);
            if (!proper)
                return false;
            *proper = (struct ga_mm_dihedral){.atoms = {a, b, c, d},
                                              .scee = GA_DEFAULT_SCEE,
                                              .scnb = GA_DEFAULT_SCNB,
                                              .pair_owner = -1};
        }
    }
    return true;
}

/* Bonds and neighbours ascend, so the list comes out in the order that ga_proper_index needs. */
bool ga_list_propers(struct ga_prmtop *prmtop) {
    for (int i = 0; i < prmtop->bond_count; i++)
        if (!list_propers_about(prmtop, prmtop->bonds[i].atoms[0], prmtop->bonds[i].atoms[1]))
            return false;
    return true;
}
