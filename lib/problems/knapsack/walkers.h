/* What the walkers of all shards found, and when. */
#ifndef GA_KNAPSACK_WALKERS_H
#define GA_KNAPSACK_WALKERS_H

#include "lib/problems/knapsack/knapsack.h"

enum { GA_PERCENTILES = 3 };

extern const int ga_step_percents[GA_PERCENTILES];

/* One walker's best. */
struct ga_find {
    struct ga_load load;
    int64_t walker, repetition, step;
};

struct ga_walkers {
    size_t count;          /* 0 if the search was no walk */
    struct ga_find best;   /* ties go to the first shard and row, as for the result */
    struct ga_find *finds; /* by rising step; the caller frees them */
};

/* The problem's `survey`. */
void ga_survey_walkers(const struct ga_problem *problem, const struct ga_population *shard,
                       struct ga_buffer *survey);

/* False if out of memory. */
GA_CHECKED bool ga_gather_walkers(struct ga_walkers *walkers, const struct ga_outcome *outcome);

/* By nearest rank: the least step by which that share of the walkers had found their best. */
int64_t ga_step_percentile(const struct ga_walkers *walkers, int percent);

#endif
