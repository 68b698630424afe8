/* A shard at generation 0. */
#ifndef GA_POPULATION_FRESH_H
#define GA_POPULATION_FRESH_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

/* A header, and room for the rows. Free the population even if this fails. */
GA_CHECKED bool ga_population_begin(struct ga_population *population,
                                    const struct ga_problem *problem,
                                    const struct ga_settings *settings, int shard,
                                    struct ga_error *error);

/* Puts the problem's start rows over each ranked island's worst. These keep their state, and
 * any gene that the start file lacks. They are not yet scored. */
void ga_population_seed(struct ga_population *population, const struct ga_problem *problem);

#endif
