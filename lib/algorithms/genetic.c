/* The genetic algorithm. Its operators are in kernels/ops. */
#include "lib/algorithms/algorithm.h"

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

/* Scores twice the population in starters and keeps the better half. */
static int64_t genetic_start(struct ga_device device, const struct ga_settings *settings) {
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

static int64_t genetic_step(struct ga_device device, const struct ga_settings *settings,
                            int generation) {
    const struct ga_backend *backend = device.backend;
    if (settings->genetic.selection == GA_SELECT_ROULETTE)
        backend->build_wheels(device.state);
    backend->breed(device.state, generation);
    backend->score(device.state);
    backend->select(device.state, survival_of(settings));

    const struct ga_migration *rule = &settings->migration;
    if (generation % rule->every == 0 && ga_migration_happens(rule, settings->islands)) {
        backend->fetch_migrants(device.state, generation);
        backend->select(device.state, (struct ga_survival){settings->population - rule->migrants,
                                                           rule->migrants, rule->migrants});
    }
    return (int64_t)settings->population * settings->islands;
}

const struct ga_algorithm ga_genetic_algorithm = {genetic_operators, genetic_start, genetic_step};
