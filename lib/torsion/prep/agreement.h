/* Signs, before any fit, that the QM and MM energies do not belong together. */
#ifndef GA_PREP_AGREEMENT_H
#define GA_PREP_AGREEMENT_H

#include "lib/torsion/model.h"

/* Adds a line for each, after the model's cautions. False if out of memory. */
GA_CHECKED bool ga_warn_of_data(const struct ga_torsion_model *model, struct ga_buffer *warnings);

#endif
