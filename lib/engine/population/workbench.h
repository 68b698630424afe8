/* Makes and scores single rows on the CPU, outside a search. */
#ifndef GA_POPULATION_WORKBENCH_H
#define GA_POPULATION_WORKBENCH_H

#include "kernels/cpu/method.h"
#include "lib/engine/population/population.h"

struct ga_workbench {
    const struct ga_population *population;
    const struct ga_cpu_method *method;
    struct ga_pool *pool;
    void *own; /* the method's */
};

/* Borrows the population and the problem. Close the bench even if this fails. */
GA_CHECKED bool ga_workbench_open(struct ga_workbench *bench,
                                  const struct ga_population *population,
                                  const struct ga_problem *problem, struct ga_error *error);
void ga_workbench_close(struct ga_workbench *bench);

/* The fresh starter that belongs to a rank of an island, at the population's generation. */
void ga_workbench_spawn(const struct ga_workbench *bench, int island, int rank, uint32_t *row);

/* May repair the rows. */
void ga_workbench_score(const struct ga_workbench *bench, struct ga_rows rows, int count);

#endif
