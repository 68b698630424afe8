/* The symmetric travelling salesman problem. A genome is the cities in the order visited. */
#ifndef GA_PROBLEMS_TSP_TSP_H
#define GA_PROBLEMS_TSP_TSP_H

#include "lib/engine/problem/problem.h"

extern const struct ga_problem_kind ga_tsp_kind;

/* The length of a .tour file's tour, and a page that draws it. Free the findings either way. */
GA_CHECKED bool ga_score_tour(struct ga_findings *findings, const struct ga_problem *problem,
                              const char *path, struct ga_error *error);

#endif
