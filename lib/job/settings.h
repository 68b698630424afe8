/* A job's settings. docs/job.md describes them and schemas/job.schema.json mirrors them. */
#ifndef GA_JOB_SETTINGS_H
#define GA_JOB_SETTINGS_H

#include "kernels/backend.h"
#include "kernels/ops/swarm.h"
#include "lib/files/yaml_tree.h"

enum {
    GA_UNTIL_STALLED = -1,
    GA_KEEP_ALL = -1,
    GA_MOST_GENERATIONS = 999999999, /* these two fit a checkpoint's name */
    GA_MOST_SHARDS = 10000,
    GA_MOST_INDIVIDUALS = 1 << 26, /* in a shard */
};

#define GA_NO_TARGET (-1.0)
#define GA_BOLTZMANN_CONSTANT 0.001987204 /* kcal/mol/K */

struct ga_problem;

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

/* Population files hold only the settings that shape the search, and not how long it runs. */
enum ga_settings_scope { GA_ALL_SETTINGS, GA_SEARCH_SETTINGS };

extern const char *const ga_problem_names[];
extern const char *const ga_algorithm_names[];

struct ga_settings ga_preset_settings(enum ga_preset preset);
struct ga_settings ga_default_settings(void);

/* Reads a map of settings over the defaults, and leaves the problem's data keys to the caller.
 * `problem` is NULL until the data has been read; some defaults depend on it. */
GA_CHECKED bool ga_settings_read(struct ga_settings *settings, const struct ga_yaml *map,
                                 const struct ga_problem *problem, struct ga_error *error);

/* Gives a population's settings the defaults of those that its file does not hold. */
void ga_settings_complete(struct ga_settings *settings, const struct ga_problem *problem);

/* YAML, with `indent` before each line. */
void ga_settings_print(const struct ga_settings *settings, enum ga_settings_scope scope,
                       const char *indent, struct ga_buffer *out);

/* Whether two jobs search alike. If not, `difference` reads "seed is 1, not 2". */
bool ga_settings_agree(const struct ga_settings *found, const struct ga_settings *wanted,
                       struct ga_error *difference);

#endif
