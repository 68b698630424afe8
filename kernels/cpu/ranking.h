/* Ranking individuals by cost. */
#ifndef GA_CPU_RANKING_H
#define GA_CPU_RANKING_H

#include <stdint.h>

struct ga_ranked {
    int64_t cost;
    int index;
};

/* A stable sort by costs within +-2^61. `spare` is scratch, as long as `entries`. */
void ga_rank(struct ga_ranked *entries, struct ga_ranked *spare, int count);

#endif
