/* Fitting AMBER dihedral amplitudes to quantum energies, by the ff14SB objective. */
#ifndef GA_TORSION_TORSION_H
#define GA_TORSION_TORSION_H

#include "lib/problems/fixed_point.h"
#include "lib/problems/problem.h"
#include "lib/problems/torsion/model.h"

/* The `data` of a torsion problem. */
struct ga_torsion {
    struct ga_torsion_model model;
    struct ga_linear_set *design;
};

extern const struct ga_problem_kind ga_torsion_kind;

bool ga_torsion_report(const struct ga_problem *problem, const float *genome,
                       struct ga_findings *findings);

#endif
