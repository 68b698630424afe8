/* The cells of a matrix's inverse that lie within its envelope, by Takahashi's recurrence. They
 * cost about twice the factor, where the whole inverse would cost a solve for every gene. */
#ifndef GA_SOLVE_INVERSE_H
#define GA_SOLVE_INVERSE_H

#include "lib/fit/solver/gram.h"

#define GA_LEAST_PIVOT 1e-14 /* with which the inverse calls ga_gram_factor */

/* Replaces M, which is positive definite, by its inverse. `middle` is NULL, or holds the values of
 * a matrix V of the same layout, and then gets those of M^-1 V M^-1. False if out of memory. */
GA_CHECKED bool ga_gram_invert(struct ga_gram *gram, double *middle);

/* The same, once M is factored. */
GA_CHECKED bool ga_gram_invert_factor(struct ga_gram *gram, double *middle);

/* Any cell: 0 outside the envelope. */
double ga_gram_value(const struct ga_gram *gram, int gene, int other);

#endif
