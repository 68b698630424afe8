#include "lib/engine/population/population.h"

bool ga_population_begin(struct ga_population *population, const struct ga_problem *problem,
                         const struct ga_settings *settings, int shard, struct ga_error *error) {
    *population = (struct ga_population){.header = {.problem_hash = problem->hash,
                                                    .settings = *settings,
                                                    .shard = shard,
                                                    .history = {.islands = settings->islands}}};
    if (shard >= settings->shards)
        return GA_FAIL(error, "the job has no shard %d; its shards are 0 to %d", shard,
                       settings->shards - 1);
    return ga_population_allocate(population, problem, error);
}

/* If there are more start rows than fit, successive islands, numbered across shards, take
 * successive rows. */
static void seed_island(struct ga_population *population, const struct ga_problem *problem,
                        int island) {
    const struct ga_settings *settings = &population->header.settings;
    int size = settings->population;
    int count = ga_min(problem->start_rows, size);
    int number = population->header.shard * settings->islands + island;
    size_t first = problem->start_rows > size ? ga_row(number, size) : 0;
    /* Rows were checked against the limit before genes were fixed, which can lower it. */
    float limit = problem->kind->genome == GA_REALS ? problem->gene_limit : INFINITY;
    for (int i = 0; i < count; i++) {
        int row = (int)((first + (size_t)i) % (size_t)problem->start_rows);
        const float *from = problem->start + ga_row(row, problem->genes);
        uint32_t *to = ga_population_row(population, (island + 1) * size - count + i);
        for (int g = 0; g < problem->genes; g++)
            if (!isnan(from[g]))
                ga_set_cell(&population->layout, to, g, fmaxf(-limit, fminf(limit, from[g])));
    }
}

void ga_population_seed(struct ga_population *population, const struct ga_problem *problem) {
    for (int island = 0; island < population->header.settings.islands; island++)
        seed_island(population, problem, island);
}
