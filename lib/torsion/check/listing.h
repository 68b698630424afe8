/* The torsions and residues that a frcmod sets, for the terminal. */
#ifndef GA_PARAMETERS_LISTING_H
#define GA_PARAMETERS_LISTING_H

#include "lib/torsion/check/uptake.h"
#include "lib/torsion/prep/datasets.h"

void ga_list_torsions(const struct ga_uptake *uptake, struct ga_buffer *out);

/* If the list has molecules, a residue that none of them holds is marked, and gets a warning. */
void ga_list_residues(const struct ga_uptake *uptake, const struct ga_dataset_list *fitted,
                      struct ga_buffer *out, struct ga_buffer *warnings);

#endif
