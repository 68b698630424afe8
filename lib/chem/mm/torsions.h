/* Finds a topology's proper torsions, by atom types or by their middle bond, and names them. */
#ifndef GA_AMBER_TORSIONS_H
#define GA_AMBER_TORSIONS_H

#include "lib/chem/amber/prmtop.h"

struct ga_mm_label {
    char text[128];
};

/* As "2:CA": the residue's number from 1, and the atom's name. ga_find_bond reads this form. */
struct ga_mm_label ga_atom_label(const struct ga_prmtop *prmtop, int atom);

/* Up to five atoms, as "2:N-2:CA-2:CB-2:OG". */
struct ga_mm_label ga_atoms_label(const struct ga_prmtop *prmtop, const int *atoms, int count);

/* As "N-CX-2C-OH", in the direction of its atoms. */
struct ga_mm_label ga_types_in_order(const struct ga_prmtop *prmtop,
                                     const struct ga_mm_dihedral *dihedral);

/* The same, in whichever direction sorts first, so that a type has one label. */
struct ga_mm_label ga_types_label(const struct ga_prmtop *prmtop,
                                  const struct ga_mm_dihedral *dihedral);

/* The first proper from index `from` on with these types, in either direction; or -1. */
int ga_next_of_type(const struct ga_prmtop *prmtop, const char *const types[4], int from);

/* The propers about a bond are `*count` in a row, from the index returned. */
int ga_propers_about(const struct ga_prmtop *prmtop, int bond, int *count);

/* Whether the atom answers to `name`: "CA", or with its residue, "2:CA", "SER:CA" or "SER2:CA". */
bool ga_atom_is_named(const struct ga_prmtop *prmtop, int atom, const char *name);

/* The first bond from index `from` on between atoms of these names, in either order; or -1. */
int ga_next_named_bond(const struct ga_prmtop *prmtop, const char *const names[2], int from);

/* The one such bond, which has torsions about it. Otherwise the message, which starts with `place`,
 * lists the bonds that match, or what the atoms are bonded to. */
GA_CHECKED bool ga_find_bond(const struct ga_prmtop *prmtop, const char *const names[2],
                             struct ga_place place, int *bond, struct ga_error *error);

/* The sum of the dihedral's terms of one periodicity. Its phase is not set. */
struct ga_mm_term ga_sum_of_terms(const struct ga_mm_dihedral *dihedral, int periodicity);

#endif
