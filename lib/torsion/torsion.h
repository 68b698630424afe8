/* Fitting AMBER dihedral amplitudes to quantum energies, by the ff14SB objective. */
#ifndef GA_TORSION_TORSION_H
#define GA_TORSION_TORSION_H

#include "lib/engine/problem/problem.h"
#include "lib/torsion/model.h"

#define GA_FRCMOD_FILE "fit.frcmod"
#define GA_DATASETS_FILE "datasets.tsv"
#define GA_CONFORMERS_FILE "conformers.tsv"
#define GA_SINE_SUFFIX ":sin" /* ends the name of a gene that multiplies a sine */

extern const struct ga_problem_kind ga_torsion_kind;

const struct ga_torsion_model *ga_torsion_model_of(const struct ga_problem *problem);

#endif
