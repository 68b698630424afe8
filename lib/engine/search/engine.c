#include "lib/engine/search/search.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"

bool ga_engine_open(struct ga_engine *engine, struct ga_hardware hardware,
                    const struct ga_problem *problem, struct ga_population *population,
                    struct ga_error *error) {
    *engine = (struct ga_engine){
        .algorithm = ga_algorithm_of(&population->header.settings),
        .population = population,
        .problem = problem,
        .costs = calloc((size_t)ga_population_rows(population), sizeof *engine->costs),
    };
    if (!engine->costs)
        return GA_NO_MEMORY(error);
    struct ga_backend_config config = ga_population_config(population, problem);
    config.threads = hardware.threads;
    config.simd = hardware.simd;
    char fault[GA_FAULT_SIZE];
    engine->device = (struct ga_device){hardware.backend, hardware.backend->open(&config, fault)};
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
    device.backend->load(device.state, engine->population->rows);
    device.backend->score(device.state);
    ga_replace_parents(device, &engine->population->header.settings);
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

static void trade_migrants(struct ga_device device, const struct ga_settings *settings,
                           int generation) {
    const struct ga_migration *rule = &settings->migration;
    if (generation % rule->every != 0 || !ga_migration_happens(rule, settings->islands))
        return;
    device.backend->fetch_migrants(device.state, generation);
    device.backend->select(device.state, (struct ga_survival){settings->population - rule->migrants,
                                                              rule->migrants, rule->migrants});
}

void ga_engine_step(struct ga_engine *engine) {
    struct ga_header *header = &engine->population->header;
    header->generation++;
    header->edited = false;
    header->evaluations +=
        engine->algorithm->step(engine->device, &header->settings, header->generation);
    trade_migrants(engine->device, &header->settings, header->generation);
}

static bool convert_costs(struct ga_engine *engine, const char *fault, int count, double *scores,
                          struct ga_error *error) {
    if (fault)
        return GA_FAIL(error, "%s: %s", ga_engine_describe(engine), fault);
    engine->population->header.evaluations +=
        engine->device.backend->take_evaluations(engine->device.state);
    for (int i = 0; i < count; i++)
        scores[i] = (double)engine->costs[i] / engine->problem->cost_per_score;
    return true;
}

bool ga_engine_wait(struct ga_engine *engine, struct ga_error *error) {
    const char *fault = engine->device.backend->read_best(engine->device.state, engine->costs);
    return convert_costs(engine, fault, 0, NULL, error);
}

bool ga_engine_best(struct ga_engine *engine, double *score_per_island, struct ga_error *error) {
    const char *fault = engine->device.backend->read_best(engine->device.state, engine->costs);
    return convert_costs(engine, fault, engine->population->header.settings.islands,
                         score_per_island, error);
}

bool ga_engine_store(struct ga_engine *engine, struct ga_error *error) {
    struct ga_population *population = engine->population;
    const char *fault =
        engine->device.backend->read_parents(engine->device.state, population->rows, engine->costs);
    population->stale = false;
    population->header.numerics = GA_NUMERICS;
    return convert_costs(engine, fault, ga_population_rows(population), population->scores, error);
}
