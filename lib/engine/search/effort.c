#include "lib/engine/search/effort.h"

#include "lib/engine/problem/problem.h"

/* Rough figures from tests/bench.py. */
static const double gpu_generation_seconds = 21e-6;
static const double cores_per_gpu = 270;

/* On one core with AVX2. */
static double seconds_per_genome(const struct ga_problem *problem) {
    double nanoseconds = 40 + problem->genes;
    if (problem->objective.rules.most_terms > 0)
        nanoseconds += 20 + 8 * problem->genes;
    for (int i = 0; i < problem->objective.set_count; i++) {
        const struct ga_dispersion_set *set = &problem->objective.sets[i];
        double levels = log2(set->rows);
        double network = (set->row_weights ? 0.03 : 0.011) * levels * levels;
        double sorting = set->row_weights ? network : fmin(network, 2.4); /* buckets take over */
        nanoseconds += 5 + set->rows * (0.03 * set->columns + sorting);
    }
    return 1e-9 * nanoseconds;
}

struct ga_effort ga_dispersion_effort(const struct ga_problem *problem,
                                      const struct ga_settings *settings) {
    double work = seconds_per_genome(problem) * settings->islands * settings->population;
    return (struct ga_effort){work, gpu_generation_seconds + work / cores_per_gpu, 0};
}
