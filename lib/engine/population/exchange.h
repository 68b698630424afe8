/* Migration between shards. Island i of a shard trades with island i of the others, by the rule
 * that islands follow within a shard (kernels/ops/migration.h). */
#ifndef GA_POPULATION_EXCHANGE_H
#define GA_POPULATION_EXCHANGE_H

#include "lib/engine/population/population.h"

/* The individuals that may leave a shard: the best `migrants` of each island. */
struct ga_emigrants {
    uint32_t *rows;
    double *scores;
};

/* Whether `receiver` may draw on the shard that `sender` heads. */
bool ga_shard_sends_to(const struct ga_header *sender, int receiver);

/* Free the emigrants even if this fails. */
GA_CHECKED bool ga_emigrants_take(struct ga_emigrants *emigrants,
                                  const struct ga_population *population, struct ga_error *error);
void ga_emigrants_free(struct ga_emigrants *emigrants);

/* Replaces each island's worst. `by_shard` needs entries for the shards that send to this one. */
GA_CHECKED bool ga_population_receive(struct ga_population *population,
                                      const struct ga_emigrants *by_shard, struct ga_error *error);

struct ga_arrival {
    double score;
    int index; /* breaks ties */
    const uint32_t *row;
};

/* Puts arrivals, which are best first, in place of as many of an island's worst, and keeps it
 * ranked. Ties go to residents. */
void ga_population_settle(struct ga_population *population, int island,
                          const struct ga_arrival *arrivals, int count);

#endif
