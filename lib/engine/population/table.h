/* The table of a population file, however it was edited: its names, its rows and its last line. */
#ifndef GA_POPULATION_TABLE_H
#define GA_POPULATION_TABLE_H

#include "lib/engine/population/population.h"

/* The reader is at the names, and the population has room for its rows. `skim` is as for
 * ga_population_skim_rows. */
GA_CHECKED bool ga_read_population_table(struct ga_population_reader *reader,
                                         const struct ga_problem *problem, bool skim,
                                         struct ga_population *population, struct ga_error *error);

#endif
