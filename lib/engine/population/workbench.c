#include "lib/engine/population/population.h"

bool ga_workbench_open(struct ga_workbench *bench, const struct ga_population *population,
                       const struct ga_problem *problem, struct ga_error *error) {
    struct ga_backend_config config = ga_population_config(population, problem);
    *bench = (struct ga_workbench){population, config.method.cpu, ga_pool_open(0), NULL};
    if (bench->pool)
        bench->own = bench->method->open(&config, ga_simd_find(GA_SIMD_AUTO), bench->pool);
    return bench->own || GA_NO_MEMORY(error);
}

void ga_workbench_close(struct ga_workbench *bench) {
    if (bench->own)
        bench->method->close(bench->own);
    ga_pool_close(bench->pool);
    *bench = (struct ga_workbench){0};
}

void ga_workbench_spawn(const struct ga_workbench *bench, int island, int rank, uint32_t *row) {
    const struct ga_header *header = &bench->population->header;
    const struct ga_settings *settings = &header->settings;
    struct ga_occasion at = {(uint64_t)settings->seed, header->generation,
                             header->shard * settings->islands + island};
    /* Generation 0 may have used the first 2 x size starters. */
    bench->method->spawn(bench->own, at, 2 * settings->population + rank, 0, row);
}

void ga_workbench_score(const struct ga_workbench *bench, struct ga_rows rows, int count) {
    if (count > 0)
        bench->method->score(bench->own, rows, count);
}
