/* Chooses the restraint's strength by cross-validation. */
#ifndef GA_SOLVE_RESTRAINT_H
#define GA_SOLVE_RESTRAINT_H

#include "kernels/cpu/pool.h"
#include "lib/fit/linear.h"

/* Weights multiply the score and not the restraint. This takes a strength of one digit, meant for
 * sets of weight 1, and multiplies it by the power of ten nearest the fit's mean weight. */
double ga_scaled_restraint(const struct ga_linear_fit *fit, double strength);

/* One of 10, 3, 1, ... 1e-5, so scaled, whatever the number of threads; NAN if out of memory. The
 * limit on the number of terms plays no part. `pool` may be NULL. */
double ga_choose_restraint(const struct ga_linear_fit *fit, struct ga_pool *pool);

#endif
