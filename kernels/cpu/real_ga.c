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
    struct ga_rows parents, children;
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

static void find_shares(void *context, struct ga_slice slice, int thread) {
    (void)thread;
    const struct breeding *breeding = context;
    const struct ga_shard *shard = &breeding->ga->shard;
    const struct ga_operators *ops = &shard->operators;
    const int64_t *costs = breeding->parents.costs + ga_row(slice.island, shard->size);
    uint64_t *shares = breeding->ga->wheels + 1 + ga_row(slice.island, shard->size);
    for (int i = slice.first; i < slice.end; i++)
        shares[i] = ga_mating_share(ops->mating_weight, costs[i], costs[0], ops->mating_unit);
}

static void build_wheels(struct breeding *breeding) {
    const struct real_ga *ga = breeding->ga;
    ga_run_slices(ga->pool, &ga->shard, find_shares, breeding);
    for (int i = 0; i < ga->shard.islands * ga->shard.size; i++)
        ga->wheels[i + 1] += ga->wheels[i];
}

/* Children are scored by the core that bred them. A batch may span islands. */
static void breed_batch(void *context, int batch, int thread) {
    const struct breeding *breeding = context;
    const struct real_ga *ga = breeding->ga;
    const struct ga_shard *shard = &ga->shard;
    float *children = ga_as_reals(breeding->children.words);
    int first = batch * GA_BATCH;
    int end = ga_min(first + GA_BATCH, shard->islands * shard->size);
    for (int number = first / shard->size; number * shard->size < end; number++) {
        int start = number * shard->size;
        struct ga_island island = ga_shard_island(shard, number, breeding->generation,
                                                  ga_as_reals(breeding->parents.words), ga->wheels);
        ga->simd->breed(&shard->operators, &island, ga_max(first - start, 0),
                        ga_min(end - start, shard->size), children + ga_row(start, shard->genes));
    }
    ga_cpu_score_batch(ga->scorer, thread, children + ga_row(first, shard->genes), end - first,
                       breeding->children.costs + first);
}

static void real_ga_breed(void *own, int generation, struct ga_rows parents,
                          struct ga_rows children) {
    const struct real_ga *ga = own;
    struct breeding breeding = {ga, generation, parents, children};
    if (ga->shard.operators.selection == GA_SELECT_ROULETTE)
        build_wheels(&breeding);
    int count = ga->shard.islands * ga->shard.size;
    ga_pool_run(ga->pool, breed_batch, &breeding, ga_divide_up(count, GA_BATCH));
    ga_cpu_finish_scoring(ga->scorer, ga_as_reals(children.words), count, children.costs);
}

static void real_ga_score(void *own, struct ga_rows rows, int count) {
    ga_cpu_score(((struct real_ga *)own)->scorer, ga_as_reals(rows.words), count, rows.costs);
}

const struct ga_cpu_method ga_cpu_real_ga = {
    .open = real_ga_open,
    .close = real_ga_close,
    .spawn = real_ga_spawn,
    .breed = real_ga_breed,
    .breed_scores = true,
    .score = real_ga_score,
};
