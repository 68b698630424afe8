/* How well a way of fitting predicts data that it has not seen. */
#ifndef GA_SOLVE_VALIDATION_H
#define GA_SOLVE_VALIDATION_H

#include "kernels/cpu/pool.h"
#include "lib/problems/linear.h"

/* Weighted like the set's score, and NAN where unknown. */
struct ga_set_errors {
    double held_out; /* each row under a fit that did not see it */
    double left_out; /* under a fit to other sets alone, if they use all its genes */
};

/* Starts as {0}, which knows nothing. Free `sets`. */
struct ga_validation {
    int set_count;
    struct ga_set_errors *sets;
};

/* Repeats the whole fit on parts of the data: the choice of a restraint too, if `auto_restraint`,
 * and of the terms, for which the parts share `effort`. False if out of memory. */
GA_CHECKED bool ga_validate(struct ga_validation *validation, const struct ga_linear_fit *fit,
                            bool auto_restraint, double effort, struct ga_pool *pool);

/* Over all sets; NAN if unknown. */
double ga_held_out_total(const struct ga_validation *validation);

#endif
