#include "kernels/knapsack.h"

#include <stdlib.h>

#include "kernels/cpu/method.h"

enum { CACHE_LINE_ENTRIES = 64, STEPS_PER_ITEM = 1 << 14 };

struct search {
    struct ga_shard shard;
    struct ga_knapsack sack;
    struct ga_pool *pool;
    /* For the walk alone. */
    int steps;
    uint16_t *lists; /* one for each thread */
    int list_size;
};

struct breeding {
    const struct search *search;
    int generation;
    struct ga_rows parents, children;
};

static void *open_search(const struct ga_backend_config *config, const struct ga_simd_kernels *simd,
                         struct ga_pool *pool) {
    (void)simd;
    const struct ga_knapsack *sack = config->objective;
    struct search *search = malloc(sizeof *search);
    if (search)
        *search = (struct search){.shard = config->shard, .sack = *sack, .pool = pool};
    return search;
}

static void close_search(void *own) {
    free(((struct search *)own)->lists);
    free(own);
}

static void score_rows(void *own, struct ga_rows rows, int count) {
    const struct search *search = own;
    for (int i = 0; i < count; i++)
        rows.costs[i] =
            ga_knapsack_cost(&search->sack, rows.words + ga_row(i, search->shard.words));
}

static void spawn_packing(void *own, struct ga_occasion at, int starter, int thread,
                          uint32_t *row) {
    (void)thread;
    ga_spawn_packing(&((const struct search *)own)->sack, at, starter, row);
}

static void breed_slice(void *context, struct ga_slice slice, int thread) {
    (void)thread;
    const struct breeding *breeding = context;
    const struct ga_shard *shard = &breeding->search->shard;
    const struct ga_knapsack sack = breeding->search->sack; /* a copy, which no row can alias */
    struct ga_packings parents =
        ga_shard_packings(shard, slice.island, breeding->generation, breeding->parents);
    for (int i = slice.first; i < slice.end; i++) {
        int row = slice.island * shard->size + i;
        breeding->children.costs[row] =
            ga_breed_packing(&sack, &shard->operators, &parents, i,
                             breeding->children.words + ga_row(row, shard->words));
    }
}

static void breed_packings(void *own, int generation, struct ga_rows parents,
                           struct ga_rows children) {
    const struct search *search = own;
    struct breeding breeding = {search, generation, parents, children};
    ga_run_slices(search->pool, &search->shard, breed_slice, &breeding);
}

const struct ga_cpu_method ga_cpu_packing = {
    .open = open_search,
    .close = close_search,
    .spawn = spawn_packing,
    .breed = breed_packings,
    .score = score_rows,
};

static void *open_walk(const struct ga_backend_config *config, const struct ga_simd_kernels *simd,
                       struct ga_pool *pool) {
    struct search *search = open_search(config, simd, pool);
    if (!search)
        return NULL;
    search->steps = *(const int *)config->parameters;
    search->list_size = search->sack.count + CACHE_LINE_ENTRIES; /* threads share no line */
    search->lists = calloc(ga_row(ga_pool_threads(pool), search->list_size), sizeof *search->lists);
    if (search->lists)
        return search;
    close_search(search);
    return NULL;
}

static void spawn_empty(void *own, struct ga_occasion at, int starter, int thread, uint32_t *row) {
    (void)at;
    (void)starter;
    (void)thread;
    memset(row, 0, (size_t)((const struct search *)own)->shard.words * sizeof *row);
}

static int walks_per_item(const struct search *search) {
    return ga_divide_up(STEPS_PER_ITEM, search->steps + search->sack.count);
}

static void walk_some(void *context, int item, int thread) {
    const struct breeding *breeding = context;
    const struct search *search = breeding->search;
    const struct ga_knapsack sack = search->sack; /* a copy, which no row can alias */
    struct ga_walk walk = {.steps = search->steps,
                           .list = search->lists + ga_row(thread, search->list_size),
                           .stride = 1};
    int first = item * walks_per_item(search);
    int end = ga_min(first + walks_per_item(search), search->shard.islands * search->shard.size);
    for (int row = first; row < end; row++)
        ga_shard_walk(&search->shard, &sack, walk, breeding->generation, row, breeding->parents,
                      breeding->children);
}

static void walk_all(void *own, int generation, struct ga_rows parents, struct ga_rows children) {
    const struct search *search = own;
    struct breeding breeding = {search, generation, parents, children};
    int rows = search->shard.islands * search->shard.size;
    ga_pool_run(search->pool, walk_some, &breeding, ga_divide_up(rows, walks_per_item(search)));
}

const struct ga_cpu_method ga_cpu_walk = {
    .open = open_walk,
    .close = close_search,
    .spawn = spawn_empty,
    .breed = walk_all,
    .score = score_rows,
};
