#include "kernels/cpu/relaxed_scorer.h"

#include <stdlib.h>

#include "kernels/ops/relaxed.h"

/* Enough to keep the lanes of many threads busy. */
enum { MOST_GENOMES_PER_ROUND = 512 };

struct ga_relaxed_scorer {
    struct ga_cpu_relaxer relaxer;
    struct ga_relaxed_round round;
    int room; /* in genomes */
    struct ga_relax_task *tasks;
    struct ga_minimum *minima;
    float *starts, *ends;
    int64_t *costs; /* of this round */
};

static void relax(const struct ga_relaxed_scorer *scorer, int tasks, const float *starts,
                  const float *genomes, float *ends) {
    struct ga_relax_batch batch = {.count = tasks,
                                   .tasks = scorer->tasks,
                                   .starts = starts,
                                   .amplitudes = genomes,
                                   .minima = scorer->minima};
    batch.ends = ends;
    ga_cpu_relax(&scorer->relaxer, &batch);
}

struct ga_relaxed_scorer *ga_relaxed_scorer_open(const struct ga_dispersion *objective, int genes,
                                                 const struct ga_simd_kernels *simd,
                                                 struct ga_pool *pool) {
    const struct ga_relaxed_objective *relaxed = objective->relaxed;
    struct ga_relaxed_scorer *scorer = malloc(sizeof *scorer);
    if (!scorer)
        return NULL;
    int room = ga_genomes_per_round(relaxed, MOST_GENOMES_PER_ROUND);
    size_t tasks = ga_row(room, relaxed->conformer_count);
    *scorer = (struct ga_relaxed_scorer){
        .round = {relaxed->conformers, relaxed->watched, relaxed->conformer_count, 0, genes,
                  relaxed->pose_floats, objective->cost_per_score},
        .room = room,
        .tasks = calloc(tasks, sizeof *scorer->tasks),
        .minima = calloc(tasks, sizeof *scorer->minima),
        .starts = calloc(relaxed->pose_floats, sizeof(float)),
        .ends = calloc((size_t)room * relaxed->pose_floats, sizeof(float))};
    if (!scorer->tasks || !scorer->minima || !scorer->starts || !scorer->ends ||
        !ga_cpu_relaxer_open(&scorer->relaxer, relaxed->models, relaxed->model_count, simd, pool)) {
        ga_relaxed_scorer_close(scorer);
        return NULL;
    }
    for (int i = 0; i < relaxed->conformer_count; i++)
        scorer->tasks[i] = relaxed->conformers[i].task;
    relax(scorer, relaxed->conformer_count, relaxed->poses, objective->origin, scorer->starts);
    return scorer;
}

void ga_relaxed_scorer_close(struct ga_relaxed_scorer *scorer) {
    if (!scorer)
        return;
    free(scorer->relaxer.memory);
    free(scorer->tasks);
    free(scorer->minima);
    free(scorer->starts);
    free(scorer->ends);
    free(scorer);
}

static void add_cost(void *context, int genome, int thread) {
    (void)thread;
    const struct ga_relaxed_scorer *scorer = context;
    const struct ga_relaxed_round *round = &scorer->round;
    int64_t cost = 0;
    for (int i = 0; i < round->conformer_count; i++)
        cost +=
            ga_relaxed_cost(round, i * round->genome_count + genome, scorer->ends, scorer->minima);
    scorer->costs[genome] += cost;
}

void ga_add_relaxed_costs(struct ga_relaxed_scorer *scorer, const float *genomes, int count,
                          int64_t *costs) {
    struct ga_relaxed_round *round = &scorer->round;
    for (int first = 0; first < count; first += round->genome_count) {
        round->genome_count = ga_min(scorer->room, count - first);
        int tasks = round->genome_count * round->conformer_count;
        for (int i = 0; i < tasks; i++)
            scorer->tasks[i] = ga_warm_task(round, i);
        relax(scorer, tasks, scorer->starts, genomes + ga_row(first, round->genes), scorer->ends);
        scorer->costs = costs + first;
        ga_pool_run(scorer->relaxer.pool, add_cost, scorer, round->genome_count);
    }
}
