#include "lib/run/device_choice.h"

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"
#include "lib/run/epoch.h"

static const double gpu_start_seconds = 0.4; /* from tests/bench.py */

/* In cores with AVX2. */
static double cpu_strength(const struct ga_hardware *hardware) {
    int cores = ga_available_cores();
    if (hardware->threads > 0)
        cores = ga_min(cores, hardware->threads);
    double speed = ga_simd_find(hardware->simd) == &ga_simd_portable ? 0.2 : 1;
    return speed * cores / (1 + 0.05 * (cores - 1));
}

static int expected_generations(struct ga_effort effort, const struct ga_header *header) {
    int left = ga_epoch_end(&header->settings, header->generation) - header->generation;
    if (header->settings.generations != GA_UNTIL_STALLED || header->settings.shards > 1 ||
        effort.generations == 0)
        return left;
    return ga_min(left, ga_max(effort.generations, header->generation));
}

bool ga_choose_device_for(enum ga_device_wish wish, struct ga_effort whole, int shard,
                          struct ga_hardware *hardware, struct ga_error *reason,
                          struct ga_error *error) {
    const struct ga_place nowhere = {0};
    reason->message[0] = '\0';
    hardware->backend = &ga_cpu_backend;
    if (wish == GA_DEVICE_CPU)
        return true;

    double on_cpu = whole.core_seconds / cpu_strength(hardware);
    if (wish == GA_DEVICE_AUTO && on_cpu <= gpu_start_seconds + whole.gpu_seconds) {
        ga_error_set(reason, nowhere, "too little work to repay starting a GPU");
        return true;
    }

    char fault[GA_FAULT_SIZE];
    const struct ga_backend *gpu = ga_find_cuda_backend(shard, fault);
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

bool ga_choose_device(enum ga_device_wish wish, const struct ga_problem *problem,
                      const struct ga_header *header, struct ga_hardware *hardware,
                      struct ga_error *reason, struct ga_error *error) {
    struct ga_effort effort =
        ga_algorithm_of(&header->settings)->estimate(problem, &header->settings);
    double generations = 1.0 + expected_generations(effort, header);
    effort.core_seconds *= generations;
    effort.gpu_seconds *= generations;
    return ga_choose_device_for(wish, effort, header->shard, hardware, reason, error);
}
