/* The solver of a problem that is a linear fit. */
#ifndef GA_SOLVE_LINEAR_SOLVER_H
#define GA_SOLVE_LINEAR_SOLVER_H

#include "lib/engine/problem/problem.h"
#include "lib/fit/solution.h"

/* Fails if a linear fit needs more than this effort or, if the solver `runs_here`, more memory than
 * there is. Other problems pass. */
GA_CHECKED bool ga_check_solver_budget(const struct ga_problem *problem, int effort, bool runs_here,
                                       struct ga_error *error);

/* Whether the solver, if asked, measures the held-out error of this problem. */
bool ga_affords_held_out(const struct ga_problem *problem, int effort);

/* False if out of memory. */
bool ga_solve_linear_fit(const struct ga_problem *problem, const struct ga_solving *solving,
                         struct ga_solution *solution, struct ga_buffer *notes);

/* The restraint that cross-validation favours. */
GA_CHECKED bool ga_solve_for_restraint(double *restraint, const struct ga_problem *problem,
                                       struct ga_error *error);

#endif
