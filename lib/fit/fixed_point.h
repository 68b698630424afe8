/* Turns linear datasets, in double, into the fixed-point objective of ops/dispersion.h. */
#ifndef GA_PROBLEMS_FIXED_POINT_H
#define GA_PROBLEMS_FIXED_POINT_H

#include "kernels/ops/dispersion.h"
#include "lib/fit/linear.h"

/* False if out of memory; free the objective either way. */
GA_CHECKED bool ga_dispersion_build(struct ga_dispersion *objective,
                                    const struct ga_linear_fit *fit);
void ga_dispersion_free(struct ga_dispersion *objective);

/* Changes a genome as scoring would: see ops/terms.h. False if out of memory. */
GA_CHECKED bool ga_dispersion_repair(const struct ga_dispersion *objective, int genes,
                                     float *genome);

#endif
