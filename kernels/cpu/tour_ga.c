#include "kernels/tour_ga.h"

#include <stdlib.h>

#include "kernels/cpu/method.h"
#include "kernels/ops/tour/eax.h"

/* Tours indexed together: their successors of one city fill a cache line. */
enum { BUNDLE = 16 };

/* One thread's. */
struct scratch {
    int32_t *room;
    uint8_t *marks;
    int64_t evaluations;
};

struct tour_ga {
    struct ga_shard shard;
    const struct ga_map *map;
    struct ga_pool *pool;
    int32_t *places, *successors;
    struct scratch *scratch;
};

struct phase {
    const struct tour_ga *ga;
    int generation;
    struct ga_rows parents, children;
};

static void tour_ga_close(void *own) {
    struct tour_ga *ga = own;
    for (int i = 0; ga->scratch && i < ga_pool_threads(ga->pool); i++) {
        free(ga->scratch[i].room);
        free(ga->scratch[i].marks);
    }
    free(ga->scratch);
    free(ga->places);
    free(ga->successors);
    free(ga);
}

static void *tour_ga_open(const struct ga_backend_config *config,
                          const struct ga_simd_kernels *simd, struct ga_pool *pool) {
    (void)simd;
    const struct ga_shard *shard = &config->shard;
    struct tour_ga *ga = malloc(sizeof *ga);
    if (!ga)
        return NULL;
    size_t visits = ga_row(shard->islands * shard->size, shard->genes);
    *ga = (struct tour_ga){.shard = *shard,
                           .map = config->objective,
                           .pool = pool,
                           .places = calloc(visits, sizeof *ga->places),
                           .successors = calloc(visits, sizeof *ga->successors),
                           .scratch = calloc((size_t)ga_pool_threads(pool), sizeof *ga->scratch)};
    bool ok = ga->places && ga->successors && ga->scratch;
    for (int i = 0; ok && i < ga_pool_threads(pool); i++) {
        ga->scratch[i].room = calloc((size_t)ga_cycle_room(shard->genes), sizeof(int32_t));
        ga->scratch[i].marks = malloc((size_t)shard->genes);
        ok = ga->scratch[i].room && ga->scratch[i].marks;
    }
    if (ok)
        return ga;
    tour_ga_close(ga);
    return NULL;
}

static void tour_ga_spawn(void *own, struct ga_occasion at, int starter, int thread,
                          uint32_t *row) {
    const struct tour_ga *ga = own;
    const struct scratch *scratch = &ga->scratch[thread];
    ga_spawn_tour(ga->map, at, starter, scratch->room, scratch->marks, ga_as_order(row));
}

static struct ga_tour_island island_of(const struct phase *phase, int island) {
    const struct tour_ga *ga = phase->ga;
    return ga_view_tours(&ga->shard, island, phase->generation, phase->parents, ga->places,
                         ga->successors);
}

static void index_bundle(void *context, int item, int thread) {
    (void)thread;
    const struct phase *phase = context;
    int bundles = ga_divide_up(phase->ga->shard.size, BUNDLE);
    struct ga_tour_island island = island_of(phase, item / bundles);
    int first = item % bundles * BUNDLE;
    int end = ga_min(first + BUNDLE, island.size);
    for (int index = first; index < end; index++)
        for (int place = 0; place < island.cities; place++)
            ga_index_visit(&island, index, place);
}

static void breed_one(void *context, int row, int thread) {
    const struct phase *phase = context;
    const struct tour_ga *ga = phase->ga;
    struct scratch *scratch = &ga->scratch[thread];
    struct ga_tour_island island = island_of(phase, row / ga->shard.size);
    struct ga_pairing pairing;
    struct ga_splice splice;
    int64_t merits[GA_BROOD];
    struct ga_nursery nursery = {.index = row % island.size,
                                 .pairing = &pairing,
                                 .room = scratch->room,
                                 .marks = scratch->marks,
                                 .merits = merits,
                                 .heir = ga_as_order(phase->children.words) +
                                         ga_row(row, island.cities)};
    ga_pair_up(ga->map, &island, &nursery);
    for (int child = 0; child < pairing.cycles.count; child++)
        merits[child] = ga_merit(ga->map, &island, &nursery, child, &splice);
    phase->children.costs[row] = ga_succeed(ga->map, &island, &nursery, &splice);
    scratch->evaluations += pairing.cycles.count;
}

static void tour_ga_breed(void *own, int generation, struct ga_rows parents,
                          struct ga_rows children) {
    const struct tour_ga *ga = own;
    const struct ga_shard *shard = &ga->shard;
    struct phase phase = {ga, generation, parents, children};
    ga_pool_run(ga->pool, index_bundle, &phase, shard->islands * ga_divide_up(shard->size, BUNDLE));
    ga_pool_run(ga->pool, breed_one, &phase, shard->islands * shard->size);
}

static void score_one(void *context, int row, int thread) {
    (void)thread;
    const struct phase *phase = context;
    const struct ga_map *map = phase->ga->map;
    phase->children.costs[row] =
        ga_tour_length(map, ga_as_order(phase->children.words) + ga_row(row, map->cities));
}

static void tour_ga_score(void *own, struct ga_rows rows, int count) {
    struct phase phase = {.ga = own, .children = rows};
    ga_pool_run(phase.ga->pool, score_one, &phase, count);
}

static int64_t tour_ga_take_evaluations(void *own) {
    const struct tour_ga *ga = own;
    int64_t evaluations = 0;
    for (int i = 0; i < ga_pool_threads(ga->pool); i++) {
        evaluations += ga->scratch[i].evaluations;
        ga->scratch[i].evaluations = 0;
    }
    return evaluations;
}

const struct ga_cpu_method ga_cpu_tour_ga = {
    .open = tour_ga_open,
    .close = tour_ga_close,
    .spawn = tour_ga_spawn,
    .breed = tour_ga_breed,
    .score = tour_ga_score,
    .take_evaluations = tour_ga_take_evaluations,
};
