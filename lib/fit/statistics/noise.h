/* How much of each set's targets no choice of genes could explain. */
#ifndef GA_SOLVE_NOISE_H
#define GA_SOLVE_NOISE_H

#include "lib/fit/fit.h"

/* Spreads and noise are standard deviations, were the errors normal. */
struct ga_set_noise {
    double differences; /* independent ones, by the rows' weights; 0 if the set does not count */
    double spent;       /* of those, on fitting genes */
    double spread;      /* of the residuals */
    double fallback;    /* stands in for the noise if the fit leaves too little to measure */
    double noise;
};

/* Fills in all but `spent` and `noise`. `held_out` is weighted like the score, or NAN. False if out
 * of memory. */
GA_CHECKED bool ga_measure_spread(struct ga_set_noise *own, const struct ga_linear_set *set,
                                  const double *genes, const double *centre, double held_out);

/* Sets each `noise` from the other fields. It errs upwards where few differences are left. */
void ga_estimate_noise(struct ga_set_noise *sets, int count);

#endif
