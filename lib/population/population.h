/* One shard's islands in memory. */
#ifndef GA_POPULATION_POPULATION_H
#define GA_POPULATION_POPULATION_H

#include "lib/population/header.h"

/* Genomes that wait for a place in an island. */
struct ga_extras {
    int count;
    int *islands;
    float *genomes; /* count x genes */
};

struct ga_population {
    struct ga_header header;
    int genes;
    float *genomes; /* islands x population x genes */
    double *exact;  /* the solver's one genome, before it is rounded to float; otherwise NULL */
    double *scores; /* lower is better; each island is best first */
    bool stale;     /* edited, or from other arithmetic: neither scores nor order can be trusted */
    bool altered;   /* the text that was read is not what a tool wrote */

    /* What an edit left uneven, until ga_population_rescore settles it. */
    int *vacant; /* by island: how many rows at its end hold nothing */
    struct ga_extras extras;
};

/* Makes room for the rows that the header's settings call for. */
GA_CHECKED bool ga_population_allocate(struct ga_population *population, int genes,
                                       struct ga_error *error);
void ga_population_free(struct ga_population *population);

int ga_population_rows(const struct ga_population *population);
float *ga_genome(const struct ga_population *population, int row);

/* Room for one more genome in an island, or NULL on failure. Makes the population stale. */
float *ga_population_add_extra(struct ga_population *population, int island,
                               struct ga_error *error);
void ga_extras_free(struct ga_extras *extras);

/* By hand or by ga-pop, since the search wrote it. */
bool ga_population_was_edited(const struct ga_population *population);

/* The row of the best individual; ties go to the first island. */
int ga_population_best(const struct ga_population *population);

#endif
