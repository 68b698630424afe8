/* Sets cells of one row of a refreshed population, and leaves that scored, ranked and marked as
 * edited. `file` is its name in messages. */
#ifndef GA_INSPECT_CHANGE_H
#define GA_INSPECT_CHANGE_H

#include "lib/engine/population/edit/rows.h"
#include "lib/engine/problem/problem.h"

struct ga_assignment {
    const char *gene;
    double value;
};

struct ga_gene_change {
    int island; /* or GA_ANY_ISLAND, to rank the whole shard */
    int rank;   /* 1 is the best */
    const struct ga_assignment *assignments;
    int count;
};

GA_CHECKED bool ga_population_set(struct ga_population *population, const char *file,
                                  const struct ga_problem *problem, struct ga_gene_change change,
                                  struct ga_buffer *notes, struct ga_error *error);

#endif
