/* Which torsions of a topology a frcmod sets, and whether they have what it gives them. */
#ifndef GA_PARAMETERS_UPTAKE_H
#define GA_PARAMETERS_UPTAKE_H

#include "lib/chem/amber/amber.h"

enum ga_uptake_state {
    GA_TAKEN,
    GA_OVERRULED, /* only a wildcard entry fits, and the force field may have a closer one */
    GA_OTHER_TERMS,
    GA_OTHER_SCALING,
    GA_UPTAKE_STATES
};

struct ga_set_torsion {
    int proper;
    enum ga_uptake_state state;
    const struct ga_frcmod_line *entry; /* its first line */
};

struct ga_uptake {
    const struct ga_mm_topology *topology;
    int count;
    struct ga_set_torsion *torsions; /* by ascending proper */
    int totals[GA_UPTAKE_STATES];
};

/* Free the uptake even if this fails. */
GA_CHECKED bool ga_uptake_find(struct ga_uptake *uptake, const struct ga_mm_topology *topology,
                               struct ga_frcmod *frcmod, struct ga_error *error);
void ga_uptake_free(struct ga_uptake *uptake);

/* Fails, with the likely cause, unless the topology has the frcmod's parameters. */
GA_CHECKED bool ga_uptake_judge(const struct ga_uptake *uptake, const struct ga_frcmod *frcmod,
                                struct ga_error *error);

#endif
