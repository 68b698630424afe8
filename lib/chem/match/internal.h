/* What the two ways of matching share (match.c). */
#ifndef GA_CHEM_MATCH_INTERNAL_H
#define GA_CHEM_MATCH_INTERNAL_H

#include "lib/chem/match/match.h"

struct ga_neighbours {
    int count;
    int atoms[GA_MOST_NEIGHBOURS];
};

/* Without extra points, which a force field may add to any molecule. */
struct ga_neighbours ga_neighbours_of(const struct ga_mm_topology *topology, int atom);

/* Free the index even if this runs out of memory and gives false. */
GA_CHECKED bool ga_index_molecules(struct ga_molecule_index *index,
                                   const struct ga_mm_topology *topology);
void ga_molecule_index_free(struct ga_molecule_index *index);

/* The first atom of each residue, and then their number, for the caller to free; or NULL. */
int *ga_residue_starts(const struct ga_mm_topology *topology);

GA_CHECKED bool ga_add_counterpart(struct ga_match *match, struct ga_counterpart counterpart);

#endif
