/* The 0/1 knapsack: maximise the sum of v_i x_i, with the sum of w_i x_i within a capacity. */
#ifndef GA_PROBLEMS_KNAPSACK_KNAPSACK_H
#define GA_PROBLEMS_KNAPSACK_KNAPSACK_H

#include "lib/engine/problem/problem.h"

extern const struct ga_problem_kind ga_knapsack_kind;

#endif
