/* The graph of a topology's bonds. */
#ifndef GA_AMBER_GRAPH_H
#define GA_AMBER_GRAPH_H

#include "lib/chem/amber/prmtop.h"

/* Negative, zero or positive, as the first list sorts before, with or after the second. */
int ga_order_of_atoms(const int *first, const int *second, int count);

/* Reverses a chain if need be, so that the two atoms nearest its middle ascend. */
void ga_orient_chain(int *atoms, int count);

bool ga_are_bonded(const struct ga_prmtop *prmtop, int first, int second);

/* Whether they are one or two bonds apart. */
bool ga_are_close(const struct ga_prmtop *prmtop, int first, int second);

/* The index of the proper with these atoms, in either direction; or -1. */
int ga_proper_index(const struct ga_prmtop *prmtop, const int atoms[4]);

/* From the atoms' neighbours. Both are false if out of memory. */
GA_CHECKED bool ga_mark_rotatable_bonds(struct ga_prmtop *prmtop, int *molecule_count);
GA_CHECKED bool ga_list_propers(struct ga_prmtop *prmtop);

#endif
