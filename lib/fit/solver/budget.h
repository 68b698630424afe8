/* What the solver would need for a fit, known before it starts. Work grows as the cube of the genes
 * that interact, so past some size the solver must say no rather than run for days. */
#ifndef GA_SOLVE_BUDGET_H
#define GA_SOLVE_BUDGET_H

#include "lib/fit/linear.h"

/* Multiplications in one Newton step, for each unit of `effort`. A solution takes some 40 steps. */
#define GA_MOST_STEP_COST 1e12

/* Efforts are fractions of that, for the work as a whole. */
struct ga_budget {
    double solving;
    double restraining; /* to choose the restraint */
    double validating;  /* with such a choice in each part, if `auto_restraint` */
    double bytes;       /* for one fit at a time, beside the fit's own */
};

/* False if out of memory. */
GA_CHECKED bool ga_draw_up_budget(struct ga_budget *budget, const struct ga_linear_fit *fit,
                                  bool auto_restraint);

/* The multiplications that go into a set's curvature, were it to have this many rows. */
double ga_curvature_cost(const struct ga_linear_set *set, int rows);

#endif
