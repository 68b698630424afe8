/* One shard's islands in memory. */
#ifndef GA_POPULATION_POPULATION_H
#define GA_POPULATION_POPULATION_H

#include "lib/engine/population/header.h"
#include "lib/engine/problem/layout.h"

/* Rows that wait for a place in an island. */
struct ga_extras {
    int count;
    int *islands;
    uint32_t *rows;
};

struct ga_population {
    struct ga_header header;
    struct ga_layout layout;
    uint32_t *rows; /* islands x population x layout.words */
    double *exact;  /* the solver's genes, before they are rounded to float; otherwise NULL */
    double *scores; /* lower is better (see ga_orient); each island is best first */
    bool stale;     /* edited, or from other arithmetic: neither scores nor order can be trusted */
    bool altered;   /* the text that was read is not what a tool wrote */

    /* What an edit left uneven, until ga_population_rescore settles it. */
    int *vacant; /* by island: how many rows at its end hold nothing */
    struct ga_extras extras;
};

/* Makes room for the rows that the header's settings call for. */
GA_CHECKED bool ga_population_allocate(struct ga_population *population,
                                       const struct ga_problem *problem, struct ga_error *error);
void ga_population_free(struct ga_population *population);

/* Fails, with the size needed, unless this machine can search that many shards at once. */
GA_CHECKED bool ga_check_shards_fit(const struct ga_settings *settings,
                                    const struct ga_problem *problem, int at_once,
                                    struct ga_error *error);

int ga_population_rows(const struct ga_population *population);
uint32_t *ga_population_row(const struct ga_population *population, int row);
size_t ga_row_bytes(const struct ga_population *population);

/* For real genes alone. */
float *ga_genome(const struct ga_population *population, int row);

/* A row's score in the user's terms. */
double ga_shown_score(const struct ga_population *population, int row);

/* What a back end needs to run these rows. It borrows from both arguments. */
struct ga_backend_config ga_population_config(const struct ga_population *population,
                                              const struct ga_problem *problem);

/* Room for one more row, all zero, in an island, or NULL on failure. Makes the population stale. */
uint32_t *ga_population_add_extra(struct ga_population *population, int island,
                                  struct ga_error *error);
void ga_extras_free(struct ga_extras *extras);

/* By hand or by ga-pop, since the search wrote it. */
bool ga_population_was_edited(const struct ga_population *population);

/* The row of the best individual; ties go to the first island. */
int ga_population_best(const struct ga_population *population);

#endif
