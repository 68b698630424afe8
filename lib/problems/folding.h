/* Takes fixed genes out of linear datasets, so that back ends see only the free ones. */
#ifndef GA_PROBLEMS_FOLDING_H
#define GA_PROBLEMS_FOLDING_H

#include "lib/problems/fixed_point.h"
#include "lib/problems/problem.h"

/* Builds problem->objective from sets whose columns are declared genes. False if out of memory. */
GA_CHECKED bool ga_build_folded_objective(struct ga_problem *problem,
                                          const struct ga_linear_set *sets, int count);

int ga_count_free_columns(const struct ga_problem *problem, const struct ga_linear_set *set);

#endif
