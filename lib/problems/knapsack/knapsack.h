/* The 0/1 knapsack problem. */
#ifndef GA_KNAPSACK_KNAPSACK_H
#define GA_KNAPSACK_KNAPSACK_H

#include "lib/engine/problem/problem.h"
#include "lib/problems/knapsack/model.h"

extern const struct ga_problem_kind ga_knapsack_kind;

const struct ga_knapsack_model *ga_knapsack_model_of(const struct ga_problem *problem);

#endif
