/* How well a way of fitting predicts data that it has not seen. */
#ifndef GA_SOLVE_VALIDATION_H
#define GA_SOLVE_VALIDATION_H

#include "kernels/cpu/pool.h"
#include "lib/fit/linear.h"
#include "lib/fit/solution.h"

/* Repeats the whole fit on parts of the data: the choice of a restraint too, if `auto_restraint`,
 * and of the terms, for which the parts share `effort`. False if out of memory. */
GA_CHECKED bool ga_validate(struct ga_validation *validation, const struct ga_linear_fit *fit,
                            bool auto_restraint, double effort, struct ga_pool *pool);

/* Over all sets; NAN if unknown. */
double ga_held_out_total(const struct ga_validation *validation);

#endif
