/* Rounds row weights to the form that ops/dispersion.h sums exactly. */
#ifndef GA_PROBLEMS_FIXED_WEIGHTS_H
#define GA_PROBLEMS_FIXED_WEIGHTS_H

/* Each result fits a float, and is 0 for a row too light to count. The rounding moves a score by a
 * few parts in 10^7 at most, however many decades the weights span. */
void ga_round_weights(const double *weights, int rows, double *rounded);

#endif
