/* Ranks the sequences, and lays them out for the kernels with an index that has no centres yet. */
#ifndef GA_CLUSTER_INDEX_H
#define GA_CLUSTER_INDEX_H

#include "kernels/cpu/pool.h"
#include "kernels/ops/hamming.h"
#include "lib/problems/sequences/rule.h"

struct ga_ranked_sequences {
    int *order; /* the sequence of each rank: by falling count, then by line */
    struct ga_centre_index index;
};

/* False if out of memory. Free the result even then. */
GA_CHECKED bool ga_rank_sequences(struct ga_ranked_sequences *ranked,
                                  const struct ga_sequences *sequences, struct ga_cluster_rule rule,
                                  struct ga_pool *pool);
void ga_ranked_sequences_free(struct ga_ranked_sequences *ranked);

#endif
