/* The optimum of a knapsack or, where that would take too long, a good packing and a bound. */
#ifndef GA_KNAPSACK_SOLVER_H
#define GA_KNAPSACK_SOLVER_H

#include "lib/problems/knapsack/model.h"

/* Writes a packing to `row`, which starts as zeros. No packing is worth more than `bound`, which
 * equals this one's value if it is proven optimal. False if out of memory. */
GA_CHECKED bool ga_knapsack_solve(const struct ga_knapsack *sack, int effort, uint32_t *row,
                                  int64_t *bound);

#endif
