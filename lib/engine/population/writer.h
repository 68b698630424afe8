/* Writes a population file (see schemas/population.md). */
#ifndef GA_POPULATION_WRITER_H
#define GA_POPULATION_WRITER_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

/* One line of the table each, with `separator` between the cells. */
void ga_print_column_names(const struct ga_layout *layout, const struct ga_problem *problem,
                           char separator, struct ga_buffer *out);
void ga_print_row(const struct ga_population *population, int row, char separator,
                  struct ga_buffer *out);

/* `threads` 0 means ga_default_threads(); the bytes do not depend on it. */
GA_CHECKED bool ga_population_write(const struct ga_population *population,
                                    const struct ga_problem *problem, const char *path, int threads,
                                    struct ga_error *error);

#endif
