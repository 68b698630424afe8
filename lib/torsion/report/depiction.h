/* A molecule's skeletal formula, laid out from its bonds alone. It shows no stereochemistry. */
#ifndef GA_TORSION_REPORT_DEPICTION_H
#define GA_TORSION_REPORT_DEPICTION_H

#include "lib/chem/mm/mm.h"

enum { GA_MOST_DEPICTED = 100 };

struct ga_xy {
    double x, y;
};

struct ga_depicted_atom {
    int atom; /* in the topology */
    int degree;
    int neighbours[GA_MOST_NEIGHBOURS]; /* in the depiction */
    int orders[GA_MOST_NEIGHBOURS];     /* of those bonds, guessed from the valences */
    struct ga_xy at;                    /* in bond lengths */
    bool placed;
};

struct ga_depiction {
    const struct ga_mm_topology *topology;
    int count;
    bool partial; /* there was no room for every atom */
    struct ga_depicted_atom atoms[GA_MOST_DEPICTED];
};

/* Of the atoms nearest to `centre` by bonds, but for hydrogens. It is turned to lie flat. */
void ga_depict(struct ga_depiction *depiction, const struct ga_mm_topology *topology, int centre);

/* In degrees, the middle of the widest angle between the atom's bonds. */
double ga_free_direction(const struct ga_depiction *depiction, int atom);

struct ga_xy ga_step_from(struct ga_xy from, double degrees, double length);
double ga_direction(struct ga_xy from, struct ga_xy to);

/* The corners of the box about the atoms. */
void ga_depiction_extent(const struct ga_depiction *depiction, struct ga_xy *low,
                         struct ga_xy *high);

#endif
