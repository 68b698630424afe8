/* A population on a back end, under its algorithm. */
#ifndef GA_RUN_ENGINE_H
#define GA_RUN_ENGINE_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/algorithm.h"
#include "lib/engine/problem/problem.h"

struct ga_hardware {
    const struct ga_backend *backend;
    int threads; /* 0 for every available core */
    enum ga_simd simd;
};

struct ga_engine {
    struct ga_device device;
    const struct ga_algorithm *algorithm;
    struct ga_population *population; /* borrowed; its rows are current only after a store */
    const struct ga_problem *problem; /* borrowed */
    int64_t *costs;
};

/* The population has its header and room for its rows. Close the engine even if this fails. */
GA_CHECKED bool ga_engine_open(struct ga_engine *engine, struct ga_hardware hardware,
                               const struct ga_problem *problem, struct ga_population *population,
                               struct ga_error *error);
void ga_engine_close(struct ga_engine *engine);
const char *ga_engine_describe(const struct ga_engine *engine);

/* Either draws the first generation, or takes the population's rows. Rows are always scored and
 * ranked afresh, which leaves unedited ones as they were. */
void ga_engine_start(struct ga_engine *engine);
void ga_engine_load(struct ga_engine *engine);

/* Puts the problem's start rows, if it has any, into the first generation. */
GA_CHECKED bool ga_engine_seed(struct ga_engine *engine, struct ga_error *error);

/* Queues one generation, and counts it in the header. */
void ga_engine_step(struct ga_engine *engine);

/* All wait for the back end. */
GA_CHECKED bool ga_engine_wait(struct ga_engine *engine, struct ga_error *error);
GA_CHECKED bool ga_engine_best(struct ga_engine *engine, double *score_per_island,
                               struct ga_error *error);
GA_CHECKED bool ga_engine_store(struct ga_engine *engine, struct ga_error *error);

#endif
