#include "lib/run/engine.h"

#include <stdlib.h>

#include "lib/population/fresh.h"

/* In the order of ga_algorithm_names. */
static const struct ga_algorithm *const algorithms[] = {&ga_genetic_algorithm};

bool ga_engine_open(struct ga_engine *engine, struct ga_hardware hardware,
                    const struct ga_problem *problem, struct ga_population *population,
                    struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    *engine = (struct ga_engine){
        .device = {hardware.backend, NULL},
        .algorithm = algorithms[settings->algorithm],
        .population = population,
        .problem = problem,
        .costs = calloc((size_t)ga_population_rows(population), sizeof *engine->costs),
    };
    if (!engine->costs)
        return GA_NO_MEMORY(error);
    struct ga_backend_config config = {
        .shard = {.islands = settings->islands,
                  .size = settings->population,
                  .genes = problem->genes,
                  .first_island = population->header.shard * settings->islands,
                  .seed = (uint64_t)settings->seed,
                  .operators = engine->algorithm->operators(settings, &problem->objective),
                  .migration = settings->migration},
        .objective = &problem->objective,
        .threads = hardware.threads,
        .simd = hardware.simd,
    };
    char fault[GA_FAULT_SIZE];
    engine->device.state = hardware.backend->open(&config, fault);
    return engine->device.state || GA_FAIL(error, "%s", fault);
}

void ga_engine_close(struct ga_engine *engine) {
    if (engine->device.state)
        engine->device.backend->close(engine->device.state);
    free(engine->costs);
    *engine = (struct ga_engine){0};
}

const char *ga_engine_describe(const struct ga_engine *engine) {
    return engine->device.backend->describe(engine->device.state);
}

void ga_engine_start(struct ga_engine *engine) {
    struct ga_header *header = &engine->population->header;
    header->evaluations += engine->algorithm->start(engine->device, &header->settings);
}

void ga_engine_load(struct ga_engine *engine) {
    struct ga_device device = engine->device;
    int size = engine->population->header.settings.population;
    device.backend->load(device.state, engine->population->genomes);
    device.backend->score(device.state);
    device.backend->select(device.state, (struct ga_survival){0, size, size});
}

bool ga_engine_seed(struct ga_engine *engine, struct ga_error *error) {
    if (engine->problem->start_rows == 0)
        return true;
    if (!ga_engine_store(engine, error))
        return false;
    struct ga_population *population = engine->population;
    ga_population_seed(population, engine->problem);
    ga_engine_load(engine);
    population->header.evaluations += ga_population_rows(population);
    return true;
}

void ga_engine_step(struct ga_engine *engine) {
    struct ga_header *header = &engine->population->header;
    header->generation++;
    header->edited = false;
    header->evaluations +=
        engine->algorithm->step(engine->device, &header->settings, header->generation);
}

static bool convert_costs(const struct ga_engine *engine, const char *fault, int count,
                          double *scores, struct ga_error *error) {
    if (fault)
        return GA_FAIL(error, "%s: %s", ga_engine_describe(engine), fault);
    for (int i = 0; i < count; i++)
        scores[i] = (double)engine->costs[i] / engine->problem->objective.cost_per_score;
    return true;
}

bool ga_engine_best(struct ga_engine *engine, double *score_per_island, struct ga_error *error) {
    const char *fault = engine->device.backend->read_best(engine->device.state, engine->costs);
    return convert_costs(engine, fault, engine->population->header.settings.islands,
                         score_per_island, error);
}

bool ga_engine_store(struct ga_engine *engine, struct ga_error *error) {
    struct ga_population *population = engine->population;
    const char *fault = engine->device.backend->read_parents(engine->device.state,
                                                             population->genomes, engine->costs);
    population->stale = false;
    population->header.numerics = GA_NUMERICS;
    return convert_costs(engine, fault, ga_population_rows(population), population->scores, error);
}
