/* The best fit with a limited number of terms, by branch and bound. */
#ifndef GA_SOLVE_SUBSETS_H
#define GA_SOLVE_SUBSETS_H

#include "lib/fit/solver/newton.h"

/* Like ga_minimise, but within the fit's most_terms. The number of subsets can be astronomical, so
 * it gives up after `effort`, in the landscape's units of work, with the best that it found and a
 * bound that is true but loose. False if out of memory. */
GA_CHECKED bool ga_minimise_sparsely(struct ga_newton *newton, struct ga_accuracy accuracy,
                                     double effort, double *genes, struct ga_minimum *minimum);

#endif
