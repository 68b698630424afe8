/* A dataset as a linear model: one column of summed cosines for each gene that it uses. */
#ifndef GA_TORSION_DESIGN_H
#define GA_TORSION_DESIGN_H

#include "lib/fit/fit.h"
#include "lib/torsion/model.h"

/* One set per fitted dataset, or NULL if out of memory. Free it with ga_linear_sets_free. */
struct ga_linear_set *ga_torsion_design(const struct ga_torsion_model *model);

/* About the memory that the model, its design and the objective will take. */
double ga_torsion_design_bytes(const struct ga_torsion_model *model);

#endif
