/* Writes up a packing. */
#ifndef GA_KNAPSACK_RESULTS_H
#define GA_KNAPSACK_RESULTS_H

#include "lib/engine/problem/problem.h"
#include "lib/engine/report/report.h"
#include "lib/problems/knapsack/walkers.h"

/* What each part of the report draws on. */
struct ga_packing_review {
    const struct ga_problem *problem;
    const struct ga_knapsack_model *model;
    const struct ga_outcome *outcome;
    struct ga_load load;
    int chosen; /* items */
    struct ga_walkers walkers;
};

/* The problem's `report`. */
bool ga_knapsack_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                        struct ga_findings *findings);

#endif
