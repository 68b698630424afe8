#include "lib/problems/tsp/eax.h"

#include "kernels/tour_ga.h"
#include "lib/engine/search/search.h"
#include "lib/problems/tsp/tsp.h"

/* 300 tours almost always hold the edges of the best one. Larger instances get fewer, since both
 * the generations that they need and the time for each grow with the cities. */
static void eax_set_defaults(struct ga_settings *settings, const struct ga_settings *asked,
                             int cities) {
    (void)asked;
    settings->population = 300;
    if (cities > 0)
        settings->population = ga_min(ga_min(10 * cities, 300), ga_max(450000 / cities, 100));
    settings->epoch = 250;
    settings->stall = (struct ga_stall_rule){.generations = 50};
}

static void eax_configure(const struct ga_problem *problem, const struct ga_settings *settings,
                          struct ga_backend_config *config) {
    (void)settings;
    config->objective = &ga_atlas_of(problem)->map;
}

/* From tests/bench_tsp.py. On a GPU, a generation lasts at least as long as its slowest child. */
static struct ga_effort eax_estimate(const struct ga_problem *problem,
                                     const struct ga_settings *settings) {
    double work = 2e-7 * problem->genes * settings->islands * settings->population;
    return (struct ga_effort){work, 2e-3 + work / 100, 50 + problem->genes / 12};
}

static int64_t eax_step(struct ga_device device, const struct ga_settings *settings,
                        int generation) {
    device.backend->breed(device.state, generation);
    ga_replace_parents(device, settings);
    return 0;
}

const struct ga_algorithm ga_eax_algorithm = {
    .name = "genetic",
    .keys = (const char *const[]){GA_ISLAND_KEYS, "stop_on_agreement", NULL},
    .set_defaults = eax_set_defaults,
    .method = {&ga_cpu_tour_ga, GA_IF_CUDA(&ga_cuda_tour_ga)},
    .configure = eax_configure,
    .estimate = eax_estimate,
    .start = ga_start_plainly,
    .step = eax_step,
};
