#include "lib/run/device_choice.h"

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"
#include "lib/run/epoch.h"

/* Rough figures from tests/bench.py. They need only find the size at which the GPU's start-up is
 * paid back; near that size, either choice does. */
static const double gpu_start_seconds = 0.4;
static const double gpu_generation_seconds = 25e-6;
static const double cores_per_gpu = 250;

/* On one core with AVX2. */
static double seconds_per_genome(const struct ga_problem *problem) {
    double nanoseconds = 60 + problem->genes;
    if (problem->objective.rules.most_terms > 0)
        nanoseconds += 100 + 6 * problem->genes;
    for (int i = 0; i < problem->objective.set_count; i++) {
        const struct ga_dispersion_set *set = &problem->objective.sets[i];
        double levels = log2(set->rows);
        double sorting = (set->row_weights ? 0.04 : 0.015) * levels * levels;
        nanoseconds += 10 + set->rows * (0.03 * set->columns + sorting);
    }
    return 1e-9 * nanoseconds;
}

/* In cores with AVX2. */
static double cpu_strength(const struct ga_hardware *hardware) {
    int cores = ga_available_cores();
    if (hardware->threads > 0)
        cores = ga_min(cores, hardware->threads);
    double speed = ga_simd_find(hardware->simd) == &ga_simd_portable ? 0.2 : 1;
    return speed * cores / (1 + 0.05 * (cores - 1));
}

static int expected_generations(const struct ga_problem *problem, const struct ga_header *header) {
    int left = ga_epoch_end(&header->settings, header->generation) - header->generation;
    if (header->settings.generations != GA_UNTIL_STALLED || header->settings.shards > 1 ||
        header->settings.genetic.difference_rate == 0)
        return left;
    /* About when the default operators stall. */
    return ga_min(left, ga_max(150 + 5 * problem->genes, header->generation));
}

bool ga_choose_device(enum ga_device_wish wish, const struct ga_problem *problem,
                      const struct ga_header *header, struct ga_hardware *hardware,
                      struct ga_error *reason, struct ga_error *error) {
    const struct ga_place nowhere = {0};
    reason->message[0] = '\0';
    hardware->backend = &ga_cpu_backend;
    if (wish == GA_DEVICE_CPU)
        return true;

    double generations = 1.0 + expected_generations(problem, header);
    double work = generations * header->settings.islands * header->settings.population *
                  seconds_per_genome(problem);
    double on_gpu = gpu_start_seconds + generations * gpu_generation_seconds + work / cores_per_gpu;
    if (wish == GA_DEVICE_AUTO && work / cpu_strength(hardware) <= on_gpu) {
        ga_error_set(reason, nowhere, "too little work to repay starting a GPU");
        return true;
    }

    char fault[GA_FAULT_SIZE];
    const struct ga_backend *gpu = ga_find_cuda_backend(header->shard, fault);
    if (!gpu && wish == GA_DEVICE_GPU)
        return GA_FAIL(error, "no usable GPU: %s; device cpu or auto gives the same result", fault);
    if (gpu)
        hardware->backend = gpu;
    if (wish == GA_DEVICE_AUTO && gpu)
        ga_error_set(reason, nowhere, "expected to be the faster");
    else if (wish == GA_DEVICE_AUTO)
        ga_error_set(reason, nowhere, "no usable GPU: %s", fault);
    return true;
}
