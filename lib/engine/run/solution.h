/* Solves a problem directly, for a population of one row that carries a bound. */
#ifndef GA_RUN_SOLUTION_H
#define GA_RUN_SOLUTION_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/fit/solution.h"

/* For a problem that has a solver. Free the population even if this fails. */
GA_CHECKED bool ga_solve(struct ga_population *population, const struct ga_problem *problem,
                         struct ga_solving solving, struct ga_buffer *notes,
                         struct ga_error *error);

/* Whether the solver need not run again: this file is its work for this job, or an edit of that. */
bool ga_solution_is_current(const char *path, const struct ga_problem *problem,
                            const struct ga_settings *settings);

/* Turns a job's `gap` into a target, from the bound that ga-prep stored. */
GA_CHECKED bool ga_aim_at_gap(struct ga_settings *settings, const struct ga_problem *problem,
                              const char *problem_file, struct ga_error *error);

#endif
