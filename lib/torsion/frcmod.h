/* Writes fitted amplitudes as an AMBER frcmod. */
#ifndef GA_TORSION_FRCMOD_H
#define GA_TORSION_FRCMOD_H

#include "lib/torsion/series.h"

/* `series` has one for each type. */
void ga_frcmod_print(const struct ga_torsion_model *model, const struct ga_series *series,
                     double score, struct ga_buffer *out);

/* Those of a type's lines: the fitted ones and, unless `series` is NULL, any other that it has. All
 * but the last are negative, which means that more follow. Gives their number. */
int ga_frcmod_periodicities(const struct ga_torsion_type *type, const struct ga_series *series,
                            int listed[GA_HIGHEST_PERIODICITY]);

#endif
