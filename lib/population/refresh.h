/* Makes the rows of an edited file trustworthy. */
#ifndef GA_POPULATION_REFRESH_H
#define GA_POPULATION_REFRESH_H

#include "lib/population/population.h"
#include "lib/problems/problem.h"

/* If the population is stale, rescores and ranks it on the CPU, and says so in `notes`. */
GA_CHECKED bool ga_population_refresh(struct ga_population *population, const char *file,
                                      const struct ga_problem *problem, struct ga_buffer *notes,
                                      struct ga_error *error);

#endif
