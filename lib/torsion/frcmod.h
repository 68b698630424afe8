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

/* Replaces the `terms` of each of the model's types that has an entry, and fails if none has.
 * `otherwise` is what the notes say of the rest. */
GA_CHECKED bool ga_frcmod_overlay(struct ga_frcmod *frcmod, const struct ga_torsion_model *model,
                                  struct ga_torsion_parameters *terms, const char *otherwise,
                                  struct ga_buffer *notes, struct ga_error *error);

#endif
