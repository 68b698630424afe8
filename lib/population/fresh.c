#include "lib/population/fresh.h"

bool ga_population_begin(struct ga_population *population, const struct ga_problem *problem,
                         const struct ga_settings *settings, int shard, struct ga_error *error) {
    *population = (struct ga_population){.header = {.problem_hash = problem->hash,
                                                    .settings = *settings,
                                                    .shard = shard,
                                                    .history = {.islands = settings->islands}}};
    if (shard >= settings->shards)
        return GA_FAIL(error, "the job has no shard %d; its shards are 0 to %d", shard,
                       settings->shards - 1);
    return ga_population_allocate(population, problem->genes, error);
}

void ga_population_seed(struct ga_population *population, const struct ga_problem *problem) {
    const struct ga_settings *settings = &population->header.settings;
    for (int island = 0; island < settings->islands; island++)
        ga_problem_seed_island(problem, population->header.shard * settings->islands + island,
                               settings->population,
                               ga_genome(population, island * settings->population));
}
