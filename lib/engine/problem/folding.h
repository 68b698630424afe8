/* Turns linear datasets over the declared genes into a problem's fit and objective. Fixed genes
 * move into the targets, so that back ends and the solver see only the free ones. */
#ifndef GA_PROBLEMS_FOLDING_H
#define GA_PROBLEMS_FOLDING_H

#include "lib/engine/problem/problem.h"

/* The problem takes the sets over, even if this runs out of memory and gives false. */
GA_CHECKED bool ga_build_linear_problem(struct ga_problem *problem, struct ga_linear_set *sets,
                                        int count);

#endif
