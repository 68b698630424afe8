/* A job's settings. docs/job.md describes them and schemas/job.schema.json mirrors them. */
#ifndef GA_PROBLEMS_SETTINGS_H
#define GA_PROBLEMS_SETTINGS_H

#include "kernels/backend.h"
#include "kernels/ops/swarm.h"

enum { GA_UNTIL_STALLED = -1, GA_KEEP_ALL = -1 };

#define GA_NO_TARGET (-1.0)
#define GA_BOLTZMANN_CONSTANT 0.001987204 /* kcal/mol/K */

enum ga_preset { GA_PRESET_DEFAULT, GA_PRESET_GENA, GA_PRESET_RAGTAG };
enum ga_survival_rule { GA_SURVIVE_BEST, GA_SURVIVE_ELITIST };

struct ga_genetic_settings {
    int preset;    /* enum ga_preset: only a source of defaults */
    int selection; /* enum ga_selection */
    int tournament;
    int mating_weight; /* enum ga_mating_weight */
    double temperature;
    int crossover; /* enum ga_crossover */
    double crossover_rate;
    int mutation; /* enum ga_mutation */
    double mutation_rate;
    double mutation_growth;
    double mutation_step;
    double difference_rate;
    int survival; /* enum ga_survival_rule */
    double elite;
};

struct ga_walk_settings {
    int steps; /* in each repetition */
};

struct ga_stall_rule {
    int generations;
    double tolerance;
};

struct ga_settings {
    int problem;   /* index into ga_problem_names */
    int algorithm; /* index into ga_algorithm_names */
    int64_t seed;
    int population; /* per island */
    int islands;    /* per shard */
    int shards;
    int generations; /* or GA_UNTIL_STALLED */
    int epoch;
    double target; /* or GA_NO_TARGET */
    int keep;      /* or GA_KEEP_ALL */
    int search;
    int solve;
    int held_out;          /* whether the solver also cross-validates */
    int effort;            /* of its search among subsets of terms */
    double gap;            /* or GA_NO_TARGET */
    int stop_on_agreement; /* whether a run ends once all islands have the same best score */
    struct ga_migration migration;
    struct ga_stall_rule stall;
    struct ga_genetic_settings genetic;
    struct ga_swarm_settings swarm;
    struct ga_walk_settings walk;
};

extern const char *const ga_problem_names[];
extern const char *const ga_algorithm_names[];

#endif
