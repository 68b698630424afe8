#include "lib/engine/search/search.h"

#include "kernels/real_swarm.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/search/effort.h"

/* Constriction is Clerc and Kennedy's, for pulls that add up to 4.1. */
struct ga_swarm_settings ga_swarm_defaults(int update) {
    if (update == GA_UPDATE_ORIGINAL)
        return (struct ga_swarm_settings){update, 1, 1, 1};
    return (struct ga_swarm_settings){update, 0.7298, 1.49618, 1.49618};
}

static void swarm_set_defaults(struct ga_settings *settings, const struct ga_settings *asked,
                               int genes) {
    (void)genes;
    settings->swarm = ga_swarm_defaults(asked->swarm.update);
}

static void swarm_configure(const struct ga_problem *problem, const struct ga_settings *settings,
                            struct ga_backend_config *config) {
    config->objective = &problem->objective;
    config->parameters = &settings->swarm;
}

static int64_t swarm_step(struct ga_device device, const struct ga_settings *settings,
                          int generation) {
    device.backend->breed(device.state, generation);
    ga_replace_parents(device, settings);
    return (int64_t)settings->population * settings->islands;
}

const struct ga_algorithm ga_swarm_algorithm = {
    .name = "swarm",
    .keys = (const char *const[]){GA_ISLAND_KEYS, "swarm", NULL},
    .set_defaults = swarm_set_defaults,
    .state = (const struct ga_state_part[]){{"position", GA_STATE_REALS},
                                            {"velocity", GA_STATE_REALS},
                                            {0}},
    .method = {&ga_cpu_real_swarm, GA_IF_CUDA(&ga_cuda_real_swarm)},
    .configure = swarm_configure,
    .estimate = ga_dispersion_effort,
    .start = ga_start_plainly,
    .step = swarm_step,
};
