#include "kernels/real_ga.h"

#include <stdlib.h>

#include "kernels/cpu/method.h"
#include "kernels/cpu/scorer.h"

struct real_ga {
    struct ga_shard shard;
    const struct ga_simd_kernels *simd;
    struct ga_pool *pool;
    struct ga_cpu_scorer *scorer;
    uint64_t *wheels;
};

struct breeding {
    const struct real_ga *ga;
    int generation;
    const float *parents;
    float *children;
};

static void real_ga_close(void *own) {
    struct real_ga *ga = own;
    ga_cpu_scorer_close(ga->scorer);
    free(ga->wheels);
    free(ga);
}

static void *real_ga_open(const struct ga_backend_config *config,
                          const struct ga_simd_kernels *simd, struct ga_pool *pool) {
    const struct ga_shard *shard = &config->shard;
    struct real_ga *ga = malloc(sizeof *ga);
    if (!ga)
        return NULL;
    *ga = (struct real_ga){*shard, simd, pool,
                           ga_cpu_scorer_open(config->objective, shard->genes, simd, pool),
                           calloc(ga_row(shard->islands, shard->size) + 1, sizeof *ga->wheels)};
    if (ga->scorer && ga->wheels)
        return ga;
    real_ga_close(ga);
    return NULL;
}

static void real_ga_spawn(void *own, struct ga_occasion at, int starter, int thread,
                          uint32_t *row) {
    (void)thread;
    const struct ga_shard *shard = &((const struct real_ga *)own)->shard;
    struct ga_island island = {.at = at, .genes = shard->genes};
    ga_spawn(&shard->operators, &island, starter, (struct ga_team){0, 1}, ga_as_reals(row));
}

static void build_wheels(struct real_ga *ga, const int64_t *costs) {
    const struct ga_operators *ops = &ga->shard.operators;
    int size = ga->shard.size;
    for (int i = 0; i < ga->shard.islands * size; i++)
        ga->wheels[i + 1] = ga->wheels[i] + ga_mating_share(ops->mating_weight, costs[i],
                                                            costs[i - i % size], ops->mating_unit);
}

static void breed_slice(void *context, struct ga_slice slice, int thread) {
    (void)thread;
    const struct breeding *breeding = context;
    const struct real_ga *ga = breeding->ga;
    const struct ga_shard *shard = &ga->shard;
    struct ga_island island =
        ga_shard_island(shard, slice.island, breeding->generation, breeding->parents, ga->wheels);
    ga->simd->breed(&shard->operators, &island, slice.first, slice.end,
                    breeding->children + ga_row(slice.island * shard->size, shard->genes));
}

static void real_ga_breed(void *own, int generation, struct ga_rows parents,
                          struct ga_rows children) {
    struct real_ga *ga = own;
    if (ga->shard.operators.selection == GA_SELECT_ROULETTE)
        build_wheels(ga, parents.costs);
    struct breeding breeding = {ga, generation, ga_as_reals(parents.words),
                                ga_as_reals(children.words)};
    ga_run_slices(ga->pool, &ga->shard, breed_slice, &breeding);
}

static void real_ga_score(void *own, struct ga_rows rows, int count) {
    ga_cpu_score(((struct real_ga *)own)->scorer, ga_as_reals(rows.words), count, rows.costs);
}

const struct ga_cpu_method ga_cpu_real_ga = {
    .open = real_ga_open,
    .close = real_ga_close,
    .spawn = real_ga_spawn,
    .breed = real_ga_breed,
    .score = real_ga_score,
};
