/* The stage between epochs: one shard takes in migrants from the others' files. */
#ifndef GA_RUN_MIGRATE_H
#define GA_RUN_MIGRATE_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

/* `paths` are all the shards of one checkpoint, in any order. Every header is checked, but only the
 * shard and its senders are read whole. Free `result` even if this fails. */
GA_CHECKED bool ga_migrate(const struct ga_problem *problem, char *const *paths, int count,
                           int shard, struct ga_population *result, struct ga_buffer *notes,
                           struct ga_error *error);

#endif
