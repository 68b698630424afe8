/* What a set of frames shows of how it was made: which dihedrals were driven or restrained, and
 * whether the rest was optimised. */
#ifndef GA_CHEM_SCAN_SCAN_H
#define GA_CHEM_SCAN_SCAN_H

#include "lib/chem/relax/relax.h"

enum ga_frame_kind {
    GA_OPTIMISED_FRAMES, /* each is a minimum, perhaps under restraints */
    GA_RIGID_FRAMES,     /* one geometry, turned about some bonds */
    GA_THERMAL_FRAMES,   /* from dynamics, or shaken */
};

/* Starts as {0}. Free `items`. */
struct ga_dihedral_list {
    int count;
    struct ga_held_dihedral *items;
};

/* No bond is in two of the first three lists. */
struct ga_sampling {
    enum ga_frame_kind kind;
    struct ga_dihedral_list driven;     /* stepped over a grid: the very atoms that were */
    struct ga_dihedral_list restrained; /* kept at one angle while others were driven */
    struct ga_dihedral_list sampled;    /* spread widely, but on no grid: each bond's main proper */
};

/* `xyz` holds the frames in turn, in any order. False if out of memory; free it either way. */
GA_CHECKED bool ga_analyse_sampling(struct ga_sampling *sampling,
                                    const struct ga_mm_topology *topology, const double *xyz,
                                    int frames);
void ga_sampling_free(struct ga_sampling *sampling);

/* Adds the dihedral, unless the list has one about the same bond. False if out of memory. */
GA_CHECKED bool ga_list_dihedral(struct ga_dihedral_list *list, const int atoms[4]);

/* Adds phi and psi of each amino-acid residue that has them, but for those in rings. */
GA_CHECKED bool ga_list_backbone(struct ga_dihedral_list *list,
                                 const struct ga_mm_topology *topology);

/* The proper by which chemists name a bond's angle: that with the heaviest ends. -1 if none. */
int ga_main_proper(const struct ga_mm_topology *topology, int bond);

/* Whether one end of the bond is a methyl or ammonium group, which spins in any scan. */
bool ga_turns_methyl(const struct ga_mm_topology *topology, int bond);

#endif
