/* Finding one molecule's torsions in another topology, which may be of a whole system. */
#ifndef GA_CHEM_MATCH_MATCH_H
#define GA_CHEM_MATCH_MATCH_H

#include "lib/chem/mm/mm.h"

/* The torsions that are looked for. */
struct ga_pattern {
    const struct ga_mm_topology *topology;
    const int *tags; /* by proper; -1 for those that are not wanted */
    /* Whether a proper of the system has terms that go with the tag. The residue at the end of a
     * chain differs a little from the pattern's, and matches only where all about a bond do. */
    bool (*has_expected_terms)(const void *context, int tag, const struct ga_mm_dihedral *proper);
    const void *context;
};

/* A proper may have several: symmetry can map it to any of the pattern's that are equivalent, and a
 * pattern can hold a residue twice. */
struct ga_counterpart {
    int proper; /* of the system */
    int tag;
    bool by_residue; /* or as part of a whole molecule */
};

enum ga_miss_kind {
    GA_OTHER_NAME,  /* a residue has the heavy atoms of the pattern's, as CYX has those of CYS */
    GA_OTHER_ATOMS, /* it has the name */
    GA_OTHER_NEIGHBOURS, /* it matches, but a bond has other atoms on it, as at a chain's end */
    GA_OTHER_TERMS,      /* it ends a chain, and a bond lacks the expected terms */
    GA_MISS_KINDS
};

/* What is like the pattern, but does not match. */
struct ga_near_miss {
    enum ga_miss_kind kind;
    int atom;   /* of the residue */
    int proper; /* one about the bond; -1 if the whole residue is meant */
};

/* A topology's atoms by molecule, without extra points. */
struct ga_molecule_index {
    int count;
    int *starts;        /* into `members`, by molecule and for their end */
    int *members;       /* in a molecule, each but the first is bonded to an earlier one */
    int *places;        /* by atom, in `members`; or -1 */
    int *molecules;     /* by atom */
    uint64_t *formulas; /* by molecule: the same for molecules that are alike */
};

/* A search of one system. Starts as {0}. */
struct ga_match {
    const struct ga_mm_topology *system;
    int count, miss_count;
    struct ga_counterpart *counterparts;
    struct ga_near_miss *misses;

    struct ga_molecule_index index;
    bool *found_whole;   /* by molecule */
    int *residue_starts; /* by residue, and for their end */
};

/* Each of these that gives a bool is false if out of memory. Close the match either way. */
GA_CHECKED bool ga_match_open(struct ga_match *match, const struct ga_mm_topology *system);
void ga_match_close(struct ga_match *match);

/* Forgets what has been found. */
void ga_match_clear(struct ga_match *match);

/* Finds whole molecules with the elements and bonds of the pattern's, whatever their atoms' order,
 * names and residues. */
GA_CHECKED bool ga_match_molecules(struct ga_match *match, const struct ga_pattern *pattern);

/* Finds the linked residues that hold the wanted bonds, by their names and those of their heavy
 * atoms. It passes over molecules that have been found whole, so call it last. */
GA_CHECKED bool ga_match_residues(struct ga_match *match, const struct ga_pattern *pattern);

#endif
