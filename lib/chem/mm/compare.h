/* What changed between two topologies of one molecule, as when tleap has loaded a frcmod. */
#ifndef GA_AMBER_COMPARE_H
#define GA_AMBER_COMPARE_H

#include "lib/chem/amber/prmtop.h"

/* Terms are compared by their effect on energy differences: a term of zero height is no change,
 * nor is a height of the other sign with a phase of 180 degrees more. */
struct ga_changed_proper {
    int proper; /* the same index in both topologies */
    bool terms;
    bool scaling; /* SCEE or SCNB of its end atoms, or whether they are a 1-4 pair at all */
};

enum ga_mm_part {
    GA_MM_NAMES,
    GA_MM_TYPES,
    GA_MM_MASSES,
    GA_MM_CHARGES,
    GA_MM_VDW,
    GA_MM_EXCLUSIONS,
    GA_MM_BONDS,
    GA_MM_ANGLES,
    GA_MM_IMPROPERS,
    GA_MM_CMAPS,
    GA_MM_PARTS
};

struct ga_other_change {
    const char *what; /* a plural, as "charges" */
    int count;        /* 0 if this part is the same */
    char first[128];  /* the atoms of the first that differs */
};

struct ga_prmtop_changes {
    int proper_count;
    struct ga_changed_proper *propers; /* ascending */
    struct ga_other_change others[GA_MM_PARTS];
};

/* The same elements in the same order, with the same bonds. If not, the message says how. */
GA_CHECKED bool ga_check_same_molecule(const struct ga_prmtop *original,
                                       const struct ga_prmtop *rebuilt, struct ga_error *error);

/* Fails unless they are the same molecule. Free the changes even then. */
GA_CHECKED bool ga_prmtop_compare(const struct ga_prmtop *original, const struct ga_prmtop *rebuilt,
                                  struct ga_prmtop_changes *changes, struct ga_error *error);
void ga_prmtop_changes_free(struct ga_prmtop_changes *changes);

#endif
