/* Gives imported genomes their places in a population. */
#ifndef GA_INSPECT_ADOPT_H
#define GA_INSPECT_ADOPT_H

#include "lib/engine/population/edit/rows.h"
#include "lib/engine/population/import/import.h"

struct ga_adoption {
    int island;         /* or GA_ANY_ISLAND: the row's own, or else each island in turn */
    bool whole_islands; /* an island that receives rows keeps none of its own */
};

/* A generation 0 of random starters and the problem's start rows, to adopt into. Free the
 * population even if this fails. */
GA_CHECKED bool ga_population_create(struct ga_population *population,
                                     const struct ga_problem *problem,
                                     const struct ga_settings *settings, int shard,
                                     struct ga_error *error);

/* The rows replace each island's worst; its best goes only if a whole island of them is better.
 * A gene with no value keeps that of the row replaced, and state with none is made afresh. `file`
 * names the population in messages. */
GA_CHECKED bool ga_population_adopt(struct ga_population *population, const char *file,
                                    const struct ga_problem *problem,
                                    const struct ga_imported *imported, struct ga_adoption how,
                                    struct ga_buffer *notes, struct ga_error *error);

#endif
