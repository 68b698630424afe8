/* Makes the rows of an edited file trustworthy. */
#ifndef GA_POPULATION_REFRESH_H
#define GA_POPULATION_REFRESH_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

/* Scores the rows and the extras on the CPU, and leaves each island with its best, in order. Ties
 * go to the earlier row. Fresh starters make up for missing rows. `notes` may be NULL; it gets a
 * line, after the name `file`, for the rows refilled and one for the rows dropped. */
GA_CHECKED bool ga_population_rescore(struct ga_population *population, const char *file,
                                      const struct ga_problem *problem, struct ga_buffer *notes,
                                      struct ga_error *error);

/* Must follow every read. If the population is stale, rescores it and says so in `notes`; if an
 * edit is the cause, sets header.edited. */
GA_CHECKED bool ga_population_refresh(struct ga_population *population, const char *file,
                                      const struct ga_problem *problem, struct ga_buffer *notes,
                                      struct ga_error *error);

#endif
