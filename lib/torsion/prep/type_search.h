/* Finds torsion types by a pattern, in which X stands for any atom type. */
#ifndef GA_PREP_TYPE_SEARCH_H
#define GA_PREP_TYPE_SEARCH_H

#include "lib/torsion/prep/datasets.h"

/* Whether the dihedral matches, in either direction. If so, `type` is its own, turned like the
 * pattern. */
bool ga_type_matches(const struct ga_torsion_type *pattern, const struct ga_mm_topology *topology,
                     const struct ga_mm_dihedral *dihedral, struct ga_torsion_type *type);

/* For a pattern that matches no proper in the datasets that were searched: says where else it
 * occurs, or which types are nearest. */
void ga_error_add_whereabouts(struct ga_error *error, const struct ga_torsion_type *pattern,
                              const struct ga_dataset_list *list);

#endif
