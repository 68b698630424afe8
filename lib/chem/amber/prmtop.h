/* An AMBER topology: the atoms of a molecule or cluster, and every term of its vacuum energy.
 * Units are kcal/mol and angstroms. Indices count from 0. */
#ifndef GA_AMBER_PRMTOP_H
#define GA_AMBER_PRMTOP_H

#include "lib/base/base.h"

#define GA_DEFAULT_SCEE 1.2
#define GA_DEFAULT_SCNB 2.0

enum { GA_MM_NAME_SIZE = 8, GA_MOST_NEIGHBOURS = 16 };

struct ga_mm_atom {
    char name[GA_MM_NAME_SIZE]; /* names and types have no blanks around them */
    char type[GA_MM_NAME_SIZE];
    char residue_name[GA_MM_NAME_SIZE];
    int residue;
    int element;   /* atomic number, or 0 if the file does not tell */
    double charge; /* in AMBER's unit, 1/18.2223 of a proton's */
    double mass;
    int vdw_type;
    int neighbour_count;
    int neighbours[GA_MOST_NEIGHBOURS];
    int excluded_count;
    const int *excluded; /* later atoms with which it has no full non-bonded term, ascending */
};

/* stiffness x (r - length)^2 */
struct ga_mm_bond {
    int atoms[2]; /* ascending */
    double stiffness;
    double length;
    bool rotatable; /* in no ring, and neither atom is terminal; a prmtop has no bond orders */
};

/* stiffness x (theta - radians)^2 */
struct ga_mm_angle {
    int atoms[3];
    double stiffness;
    double radians;
};

/* height x (1 + cos(periodicity x phi - phase)), which sander computes as
 * height + cosine x cos(periodicity x phi) + sine x sin(periodicity x phi). */
struct ga_mm_term {
    int periodicity; /* 0 makes a constant */
    double height;   /* already divided by the frcmod's divider */
    double phase;    /* in degrees, as a frcmod must give it for tleap to rebuild this term */
    double cosine;
    double sine;
};

/* Four atoms, with all of their terms. */
struct ga_mm_dihedral {
    int atoms[4]; /* of the two directions, the one in which atoms[1] < atoms[2] */
    int term_count;
    const struct ga_mm_term *terms; /* by periodicity, which may repeat; heights may be zero */

    /* What divides the 1-4 energies, or would if this instance had the pair. The defaults if it
     * has no terms. */
    double scee;
    double scnb;
    bool has_pair; /* it counts the 1-4 pair of its end atoms */
    /* For a proper: the proper that counts that pair, which in a ring may be another; or -1. */
    int pair_owner;
    /* Nothing counts the pair, though tleap would: it was deleted along with the terms. */
    bool pair_is_lost;
};

/* A correction map's value at a grid point, and its slopes per grid step. */
struct ga_cmap_node {
    double value, by_phi, by_psi, by_both;
};

struct ga_cmap_grid {
    int resolution;
    struct ga_cmap_node *nodes; /* [phi][psi], each from -180 degrees */
};

/* Phi is the dihedral of the first four atoms, and psi that of the last four. */
struct ga_mm_cmap {
    int atoms[5];
    int grid;
};

/* repulsion / r^12 - dispersion / r^6 */
struct ga_mm_vdw {
    double repulsion;
    double dispersion;
};

/* Lists of terms are sorted by their atoms, so they do not depend on the order in the file. */
struct ga_prmtop {
    char *file;   /* for messages */
    bool has_box; /* which the energy ignores */
    int atom_count, residue_count, bond_count, angle_count, proper_count, improper_count;
    int cmap_count, grid_count, vdw_type_count;
    struct ga_mm_atom *atoms;
    struct ga_mm_bond *bonds;
    struct ga_mm_angle *angles;
    /* Every chain of three bonds, once, whether or not the file gives it terms. Those about one
     * bond are adjacent. */
    struct ga_mm_dihedral *propers;
    struct ga_mm_dihedral *impropers; /* marked as such, or not along three bonds */
    struct ga_mm_cmap *cmaps;
    struct ga_cmap_grid *grids;
    struct ga_mm_vdw *vdw; /* [vdw_type][vdw_type] */

    struct ga_mm_term *terms; /* what the dihedrals and atoms point into */
    int *exclusions;
};

/* Refuses a file with any term that ga_mm_energy would leave out, and a box that holds more than
 * one molecule. Free the topology even if this fails. */
GA_CHECKED bool ga_prmtop_read(const char *path, struct ga_prmtop *prmtop, struct ga_error *error);

/* Only the atoms, bonds and dihedrals, so the topology has no energy. It may be of a whole system,
 * with a box, solvent and extra points. Free it even if this fails. */
GA_CHECKED bool ga_prmtop_read_torsions(const char *path, struct ga_prmtop *prmtop,
                                        struct ga_error *error);

void ga_prmtop_free(struct ga_prmtop *prmtop);

static inline const struct ga_mm_vdw *ga_vdw_between(const struct ga_prmtop *prmtop, int first,
                                                     int second) {
    int row = prmtop->atoms[first].vdw_type * prmtop->vdw_type_count;
    return &prmtop->vdw[row + prmtop->atoms[second].vdw_type];
}

#endif
