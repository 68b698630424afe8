/* Writes fitted amplitudes as an AMBER frcmod. */
#ifndef GA_TORSION_FRCMOD_H
#define GA_TORSION_FRCMOD_H

#include "lib/problems/torsion/model.h"

/* The amplitude that a frcmod's reader gets back. */
double ga_frcmod_round(double amplitude);

void ga_frcmod_print(const struct ga_torsion_model *model, const double *amplitudes, double score,
                     struct ga_buffer *out);

#endif
