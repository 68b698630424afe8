/* One shard's islands in memory. */
#ifndef GA_POPULATION_POPULATION_H
#define GA_POPULATION_POPULATION_H

#include "lib/population/header.h"

struct ga_population {
    struct ga_header header;
    int genes;
    float *genomes; /* islands x population x genes */
    double *scores; /* lower is better; each island is best first */
    bool stale;     /* edited, or from other arithmetic: neither scores nor order can be trusted */
};

/* Makes room for the rows that the header's settings call for. */
GA_CHECKED bool ga_population_allocate(struct ga_population *population, int genes,
                                       struct ga_error *error);
void ga_population_free(struct ga_population *population);

int ga_population_rows(const struct ga_population *population);

/* The row of the best individual; ties go to the first island. */
int ga_population_best(const struct ga_population *population);

#endif
