/* A search algorithm for one sort of problem, written once as phases queued on any back end. */
#ifndef GA_PROBLEMS_ALGORITHM_H
#define GA_PROBLEMS_ALGORITHM_H

#include "lib/engine/problem/settings.h"

struct ga_problem;

/* An open back end. */
struct ga_device {
    const struct ga_backend *backend;
    void *state;
};

enum ga_state_type {
    GA_STATE_REALS, /* a float for each gene, in columns named NAME:GENE */
    GA_STATE_COUNT, /* from 0 to 2^53, in two words: see kernels/ops/row.h */
};

/* Part of an algorithm's state. The parts follow the genome in a row, in their order. */
struct ga_state_part {
    const char *name;
    enum ga_state_type type;
};

/* Rough figures, which need only find the size at which a GPU's start-up is paid back. */
struct ga_effort {
    double core_seconds; /* for one generation of a shard, on one core with AVX2 */
    double gpu_seconds;  /* likewise */
    int generations;     /* after which a run usually stalls; 0 if there is no telling */
};

/* The keys that every search of islands takes. */
#define GA_ISLAND_KEYS                                                                             \
    "algorithm", "seed", "population", "islands", "shards", "generations", "epoch", "target",      \
        "keep", "search", "solve", "stall", "migration", "start"

struct ga_algorithm {
    const char *name; /* one of ga_algorithm_names */
    /* The job's keys that it takes: "seed", a whole section such as "genetic", or one key of a
     * section, such as "genetic.tournament". NULL ends the list. */
    const char *const *keys;
    /* Optional. Changes the general defaults. `asked` holds the job's values over those same
     * defaults. `genes` is 0 until the data has been read. */
    void (*set_defaults)(struct ga_settings *settings, const struct ga_settings *asked, int genes);

    const struct ga_state_part *state; /* NULL, or a list that a NULL name ends */
    struct ga_method method;
    /* Sets config->objective, and whatever else the method needs. */
    void (*configure)(const struct ga_problem *problem, const struct ga_settings *settings,
                      struct ga_backend_config *config);
    struct ga_effort (*estimate)(const struct ga_problem *problem,
                                 const struct ga_settings *settings);

    /* Both leave the parents ranked, and return the number of genomes that they score, less any
     * that the method counts. Islands trade migrants after a step, not in it. */
    int64_t (*start)(struct ga_device device, const struct ga_settings *settings);
    int64_t (*step)(struct ga_device device, const struct ga_settings *settings, int generation);
};

#endif
