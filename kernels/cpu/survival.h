/* Choosing the next parents. */
#ifndef GA_CPU_SURVIVAL_H
#define GA_CPU_SURVIVAL_H

#include "kernels/backend.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/ranking.h"

/* Each has an entry for every individual of the shard. */
struct ga_broods {
    struct ga_rows parents, children;
    struct ga_rows survivors; /* scratch, like the two below */
    struct ga_ranked *ranked, *spare;
};

/* Replaces the parents by the survivors, sorted best first. */
void ga_cpu_select(struct ga_pool *pool, const struct ga_shard *shard, struct ga_survival survival,
                   struct ga_broods *broods);

#endif
