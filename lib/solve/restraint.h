/* Chooses the restraint's strength by cross-validation. */
#ifndef GA_SOLVE_RESTRAINT_H
#define GA_SOLVE_RESTRAINT_H

#include "kernels/cpu/pool.h"
#include "lib/problems/linear.h"

/* One of 10, 3, 1, ... 1e-5, whatever the number of threads; NAN if out of memory. The limit on the
 * number of terms plays no part. `pool` may be NULL. */
double ga_choose_restraint(const struct ga_linear_fit *fit, struct ga_pool *pool);

#endif
