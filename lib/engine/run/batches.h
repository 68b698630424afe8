/* The batch files of a run directory (see schemas/batch.md). */
#ifndef GA_RUN_BATCHES_H
#define GA_RUN_BATCHES_H

#include "lib/engine/run/stage.h"
#include "lib/engine/run/status.h"

/* Fails if `directory` holds batches of other data or settings. */
GA_CHECKED bool ga_check_batches(const char *directory, uint32_t problem_hash,
                                 const struct ga_settings *settings, struct ga_error *error);

int ga_count_batches(const struct ga_run *run);

/* Those of one shard that are not finished. */
int ga_batches_left(const struct ga_run *run, int shard);

bool ga_batch_is_finished(const struct ga_run *run, int number);

/* Sets `state` and `finished` from the batch's file. The state is empty if it has none. */
GA_CHECKED bool ga_batch_load(const struct ga_run *run, struct ga_batch *batch,
                              struct ga_error *error);
GA_CHECKED bool ga_batch_save(const struct ga_run *run, const struct ga_batch *batch,
                              struct ga_error *error);

#endif
