#include "lib/engine/search/search.h"

#include "kernels/real_ga.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/search/effort.h"

static struct ga_operators genetic_operators(const struct ga_settings *settings,
                                             const struct ga_dispersion *objective) {
    const struct ga_genetic_settings *genetic = &settings->genetic;
    /* RAGTAG weighs mates by the mean score over datasets, where ours is the sum. */
    double unit = objective->cost_per_score * objective->set_count;
    if (genetic->mating_weight == GA_WEIGHT_BOLTZMANN)
        unit *= GA_BOLTZMANN_CONSTANT * genetic->temperature;
    return (struct ga_operators){
        .selection = genetic->selection,
        .tournament = genetic->tournament,
        .mating_weight = genetic->mating_weight,
        .mating_unit = (float)unit,
        .crossover = genetic->crossover,
        .crossover_rate = (float)genetic->crossover_rate,
        .mutation = genetic->mutation,
        .mutation_rate = (float)genetic->mutation_rate,
        .mutation_growth = (float)genetic->mutation_growth,
        .mutation_step = (float)genetic->mutation_step,
        .difference_rate = (float)genetic->difference_rate,
        .gene_limit = objective->gene_limit,
    };
}

static void genetic_configure(const struct ga_problem *problem, const struct ga_settings *settings,
                              struct ga_backend_config *config) {
    config->objective = &problem->objective;
    config->shard.operators = genetic_operators(settings, &problem->objective);
}

static struct ga_effort genetic_estimate(const struct ga_problem *problem,
                                         const struct ga_settings *settings) {
    struct ga_effort effort = ga_dispersion_effort(problem, settings);
    if (settings->genetic.difference_rate > 0)
        effort.generations = 150 + 5 * problem->genes;
    return effort;
}

int64_t ga_genetic_start(struct ga_device device, const struct ga_settings *settings) {
    int size = settings->population;
    for (int spawned = 0; spawned < 2 * size; spawned += size) {
        device.backend->spawn(device.state, spawned);
        device.backend->score(device.state);
        device.backend->select(device.state, (struct ga_survival){spawned, size, size});
    }
    return 2 * (int64_t)size * settings->islands;
}

static struct ga_survival survival_of(const struct ga_settings *settings) {
    int size = settings->population;
    if (settings->genetic.survival == GA_SURVIVE_BEST)
        return (struct ga_survival){size, size, size};
    int elite = (int)(size * settings->genetic.elite + 1e-6); /* 100 x 0.29 is just under 29 */
    return (struct ga_survival){elite, size, size - elite};
}

int64_t ga_genetic_step(struct ga_device device, const struct ga_settings *settings,
                        int generation) {
    const struct ga_backend *backend = device.backend;
    backend->breed(device.state, generation);
    backend->score(device.state);
    backend->select(device.state, survival_of(settings));
    return (int64_t)settings->population * settings->islands;
}

const struct ga_algorithm ga_genetic_algorithm = {
    .name = "genetic",
    .keys = (const char *const[]){GA_ISLAND_KEYS, "genetic", NULL},
    .method = {&ga_cpu_real_ga, GA_IF_CUDA(&ga_cuda_real_ga)},
    .configure = genetic_configure,
    .estimate = genetic_estimate,
    .start = ga_genetic_start,
    .step = ga_genetic_step,
};
