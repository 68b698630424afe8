/* Writes fitted amplitudes as an AMBER frcmod. */
#ifndef GA_TORSION_FRCMOD_H
#define GA_TORSION_FRCMOD_H

#include "lib/torsion/series.h"

/* `series` has one for each type. */
void ga_frcmod_print(const struct ga_torsion_model *model, const struct ga_series *series,
                     double score, struct ga_buffer *out);

#endif
