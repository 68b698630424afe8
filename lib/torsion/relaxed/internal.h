/* What the relaxed fit's files share. */
#ifndef GA_TORSION_RELAXED_INTERNAL_H
#define GA_TORSION_RELAXED_INTERNAL_H

#include "lib/torsion/relaxed/relaxed.h"

/* A dataset's molecule, in which each class has the terms of its series. With a problem, the free
 * genes take the place of theirs, as amplitudes. False if out of memory; free `varied` either way.
 */
GA_CHECKED bool ga_flex_molecule(struct ga_flexible_molecule *flexible,
                                 const struct ga_torsion_model *model,
                                 const struct ga_dataset *dataset, const struct ga_series *series,
                                 const struct ga_problem *problem);

/* An energy that a fit can do sums with, whatever became of the minimisation. */
static inline double ga_tame_energy(double energy) {
    return fabs(energy) < GA_LARGEST_AMPLITUDE ? energy : GA_LARGEST_AMPLITUDE;
}

#endif
