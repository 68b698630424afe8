#include "kernels/real_swarm.h"

#include <stdlib.h>

#include "kernels/cpu/method.h"
#include "kernels/cpu/scorer.h"

static const struct ga_team alone = {0, 1};

struct swarm {
    struct ga_shard shard;
    struct ga_swarm_rule rule;
    struct ga_pool *pool;
    struct ga_cpu_scorer *scorer;
    float *trials; /* a bare genome for each row, as the scorer takes them */
};

struct flight {
    const struct swarm *swarm;
    int generation;
    struct ga_rows parents, children;
};

static float *row_of(const struct swarm *swarm, struct ga_rows rows, int index) {
    return ga_as_reals(rows.words + ga_row(index, swarm->shard.words));
}

static float *trial_of(const struct swarm *swarm, int index) {
    return swarm->trials + ga_row(index, swarm->shard.genes);
}

static void swarm_close(void *own) {
    struct swarm *swarm = own;
    ga_cpu_scorer_close(swarm->scorer);
    free(swarm->trials);
    free(swarm);
}

static void *swarm_open(const struct ga_backend_config *config, const struct ga_simd_kernels *simd,
                        struct ga_pool *pool) {
    const struct ga_shard *shard = &config->shard;
    struct swarm *swarm = malloc(sizeof *swarm);
    if (!swarm)
        return NULL;
    *swarm = (struct swarm){
        *shard, ga_configured_swarm_rule(config), pool,
        ga_cpu_scorer_open(config->objective, shard->genes, simd, pool),
        calloc(ga_row(shard->islands * shard->size, shard->genes), sizeof *swarm->trials)};
    if (swarm->scorer && swarm->trials)
        return swarm;
    swarm_close(swarm);
    return NULL;
}

static void swarm_spawn(void *own, struct ga_occasion at, int starter, int thread, uint32_t *row) {
    (void)thread;
    const struct swarm *swarm = own;
    ga_spawn_particle(&swarm->rule, at, starter, swarm->shard.genes, alone, ga_as_reals(row));
}

static void fly_slice(void *context, struct ga_slice slice, int thread) {
    (void)thread;
    const struct flight *flight = context;
    const struct swarm *swarm = flight->swarm;
    struct ga_occasion at = ga_shard_occasion(&swarm->shard, slice.island, flight->generation);
    int first = slice.island * swarm->shard.size;
    for (int rank = slice.first; rank < slice.end; rank++)
        ga_fly_particle(&swarm->rule, at, row_of(swarm, flight->parents, first), rank,
                        swarm->shard.genes, alone, row_of(swarm, flight->children, first + rank),
                        trial_of(swarm, first + rank));
}

static void judge_slice(void *context, struct ga_slice slice, int thread) {
    (void)thread;
    const struct flight *flight = context;
    const struct swarm *swarm = flight->swarm;
    int first = slice.island * swarm->shard.size;
    int64_t *costs = flight->children.costs;
    for (int i = first + slice.first; i < first + slice.end; i++)
        costs[i] = ga_keep_better(trial_of(swarm, i), costs[i], flight->parents.costs[i],
                                  swarm->shard.genes, alone, row_of(swarm, flight->children, i));
}

static void swarm_breed(void *own, int generation, struct ga_rows parents,
                        struct ga_rows children) {
    const struct swarm *swarm = own;
    const struct ga_shard *shard = &swarm->shard;
    struct flight flight = {swarm, generation, parents, children};
    ga_run_slices(swarm->pool, shard, fly_slice, &flight);
    ga_cpu_score(swarm->scorer, swarm->trials, shard->islands * shard->size, children.costs);
    ga_run_slices(swarm->pool, shard, judge_slice, &flight);
}

/* An edited file may bring more rows than a shard holds. */
static void swarm_score(void *own, struct ga_rows rows, int count) {
    const struct swarm *swarm = own;
    int room = swarm->shard.islands * swarm->shard.size;
    size_t bytes = (size_t)swarm->shard.genes * sizeof(float);
    for (int first = 0; first < count; first += room) {
        int taken = ga_min(room, count - first);
        for (int i = 0; i < taken; i++)
            memcpy(trial_of(swarm, i), row_of(swarm, rows, first + i), bytes);
        ga_cpu_score(swarm->scorer, swarm->trials, taken, rows.costs + first);
        for (int i = 0; i < taken; i++)
            memcpy(row_of(swarm, rows, first + i), trial_of(swarm, i), bytes);
    }
}

const struct ga_cpu_method ga_cpu_real_swarm = {
    .open = swarm_open,
    .close = swarm_close,
    .spawn = swarm_spawn,
    .breed = swarm_breed,
    .score = swarm_score,
};
