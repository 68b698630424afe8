/* Ranking individuals by cost. */
#ifndef GA_CPU_RANKING_H
#define GA_CPU_RANKING_H

#include <stdint.h>

struct ga_ranked {
    int64_t cost;
    int index;
};

/* A stable sort by cost. `spare` is as long as `entries`; returns whichever holds the result. */
struct ga_ranked *ga_rank(struct ga_ranked *entries, struct ga_ranked *spare, int count);

#endif
