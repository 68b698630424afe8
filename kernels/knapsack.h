/* The two methods for knapsacks. Their objective is a struct ga_knapsack, and both write costs as
 * they breed. The walk's one parameter is an int: its steps in each repetition. */
#ifndef GA_KNAPSACK_H
#define GA_KNAPSACK_H

#include "kernels/backend.h"
#include "kernels/ops/packing.h"
#include "kernels/ops/walk.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const struct ga_cpu_method ga_cpu_packing, ga_cpu_walk;
extern const struct ga_cuda_method ga_cuda_packing, ga_cuda_walk;

GA_OP struct ga_packings ga_shard_packings(const struct ga_shard *shard, int island, int generation,
                                           struct ga_rows parents) {
    int first = island * shard->size;
    struct ga_packings view = {ga_shard_occasion(shard, island, generation), shard->size,
                               parents.words + ga_row(first, shard->words), parents.costs + first};
    return view;
}

/* Walks for one of the shard's rows. `walk` brings the steps and the scratch. */
GA_OP void ga_shard_walk(const struct ga_shard *shard, const struct ga_knapsack *sack,
                         struct ga_walk walk, int generation, int row, struct ga_rows parents,
                         struct ga_rows children) {
    walk.at = ga_shard_occasion(shard, row / shard->size, generation);
    walk.index = row % shard->size;
    walk.island_size = shard->size;
    size_t start = ga_row(row, shard->words);
    children.costs[row] =
        ga_run_walk(sack, walk, parents.words + start, parents.costs[row], children.words + start);
}

#ifdef __cplusplus
}
#endif

#endif
