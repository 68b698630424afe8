#include "lib/problems/knapsack/searches.h"

#include "kernels/knapsack.h"
#include "lib/engine/search/search.h"
#include "lib/problems/knapsack/knapsack.h"

static int64_t rows_of(const struct ga_settings *settings) {
    return (int64_t)settings->population * settings->islands;
}

static void packing_defaults(struct ga_settings *settings, const struct ga_settings *asked,
                             int genes) {
    (void)asked;
    (void)genes;
    settings->population = 64;
    settings->islands = 8;
    settings->epoch = 5000;
    settings->migration = (struct ga_migration){500, 1, GA_TOPOLOGY_RING};
    settings->stall = (struct ga_stall_rule){.generations = 1000, .tolerance = 1e-8};
    settings->genetic.tournament = 2;
    settings->genetic.crossover_rate = 0.5;
    settings->genetic.mutation_rate = 1;
}

static void packing_configure(const struct ga_problem *problem, const struct ga_settings *settings,
                              struct ga_backend_config *config) {
    config->objective = &ga_knapsack_model_of(problem)->sack;
    config->shard.operators =
        (struct ga_operators){.tournament = settings->genetic.tournament,
                              .crossover_rate = (float)settings->genetic.crossover_rate,
                              .mutation_rate = (float)settings->genetic.mutation_rate};
}

/* Both estimates are fitted to a Xeon and an H100. The GPU takes about as long over one row as over
 * its first few thousand. */
static struct ga_effort packing_estimate(const struct ga_problem *problem,
                                         const struct ga_settings *settings) {
    double row = 1e-9 * (300 + 0.3 * problem->genes);
    double rows = (double)rows_of(settings);
    return (struct ga_effort){rows * row, 15e-6 + row * (55 + rows / 200),
                              settings->stall.generations};
}

static int64_t packing_step(struct ga_device device, const struct ga_settings *settings,
                            int generation) {
    int size = settings->population;
    device.backend->breed(device.state, generation);
    device.backend->select(device.state, (struct ga_survival){size, size, size});
    return rows_of(settings);
}

const struct ga_algorithm ga_packing_algorithm = {
    .name = "genetic",
    .keys = (const char *const[]){GA_ISLAND_KEYS, "genetic.tournament", "genetic.crossover_rate",
                                  "genetic.mutation_rate", NULL},
    .set_defaults = packing_defaults,
    .method = {&ga_cpu_packing, GA_IF_CUDA(&ga_cuda_packing)},
    .configure = packing_configure,
    .estimate = packing_estimate,
    .start = ga_genetic_start,
    .step = packing_step,
};

static void walk_defaults(struct ga_settings *settings, const struct ga_settings *asked,
                          int genes) {
    (void)asked;
    (void)genes;
    settings->population = 4096;
    settings->generations = 10;
    settings->migration.topology = GA_TOPOLOGY_NONE;
    settings->walk.steps = 10000;
}

static void walk_configure(const struct ga_problem *problem, const struct ga_settings *settings,
                           struct ga_backend_config *config) {
    config->objective = &ga_knapsack_model_of(problem)->sack;
    config->parameters = &settings->walk.steps;
}

static struct ga_effort walk_estimate(const struct ga_problem *problem,
                                      const struct ga_settings *settings) {
    double row = 1e-9 * (15.0 * settings->walk.steps + problem->genes);
    double slowdown = problem->genes < 1000 ? 1 : 20; /* once the lists leave shared memory */
    double rows = (double)rows_of(settings);
    return (struct ga_effort){rows * row, 20e-6 + slowdown * row * (12 + rows / 4000), 0};
}

/* Every walker starts empty, so nothing counts as scored. */
static int64_t walk_start(struct ga_device device, const struct ga_settings *settings) {
    ga_start_plainly(device, settings);
    return 0;
}

static int64_t walk_step(struct ga_device device, const struct ga_settings *settings,
                         int generation) {
    device.backend->breed(device.state, generation);
    ga_replace_parents(device, settings);
    return rows_of(settings) * settings->walk.steps;
}

/* In the order of GA_FIND_WALKER and its fellows. */
static const struct ga_state_part walk_state[] = {
    {"walker", GA_STATE_COUNT}, {"repetition", GA_STATE_COUNT}, {"step", GA_STATE_COUNT}, {0}};

const struct ga_algorithm ga_walk_algorithm = {
    .name = "walk",
    .keys = (const char *const[]){"algorithm", "seed", "population", "islands", "shards",
                                  "generations", "epoch", "target", "keep", "search", "solve",
                                  "migration", "start", "walk", NULL},
    .set_defaults = walk_defaults,
    .state = walk_state,
    .method = {&ga_cpu_walk, GA_IF_CUDA(&ga_cuda_walk)},
    .configure = walk_configure,
    .estimate = walk_estimate,
    .start = walk_start,
    .step = walk_step,
};
