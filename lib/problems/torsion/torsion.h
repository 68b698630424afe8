/* Fitting AMBER dihedral amplitudes to quantum energies, by the ff14SB objective. */
#ifndef GA_TORSION_TORSION_H
#define GA_TORSION_TORSION_H

#include "lib/problems/fixed_point.h"
#include "lib/problems/problem.h"
#include "lib/problems/torsion/model.h"

#define GA_FRCMOD_FILE "fit.frcmod"
#define GA_DATASETS_FILE "datasets.tsv"

/* The `data` of a torsion problem. */
struct ga_torsion {
    struct ga_torsion_model model;
    struct ga_linear_set *design; /* over the declared genes */
};

extern const struct ga_problem_kind ga_torsion_kind;

bool ga_torsion_report(const struct ga_problem *problem, const float *genome,
                       struct ga_findings *findings);

/* Adds a line for each reason to doubt the amplitudes, one per declared gene, that were
 * fitted. False if out of memory. */
bool ga_torsion_warn(const struct ga_problem *problem, const double *amplitudes,
                     struct ga_buffer *warnings);

#endif
