/* Runs one shard from one checkpoint to the next. */
#ifndef GA_RUN_EPOCH_H
#define GA_RUN_EPOCH_H

#include "lib/run/engine.h"

enum ga_epoch_state { GA_EPOCH_RUNNING, GA_EPOCH_DONE, GA_EPOCH_STALLED };

struct ga_progress {
    enum ga_epoch_state state;
    int generation;
    int end; /* of the epoch */
    double best;
    int64_t evaluations; /* in the generation loop of this call */
    double seconds;      /* likewise */
    double seconds_per_generation;
};

/* Hears of progress every `interval` seconds or so, and at the end. */
struct ga_observer {
    void (*hear)(void *context, const struct ga_progress *progress);
    void *context;
    double interval;
};

/* The generation of the checkpoint that follows one at `generation`. */
int ga_epoch_end(const struct ga_settings *settings, int generation);

/* Runs the engine's population, from nothing if its history is empty, to the end of its epoch or
 * until a lone shard stalls, and stores its rows. */
GA_CHECKED bool ga_run_epoch(struct ga_engine *engine, const struct ga_observer *observer,
                             struct ga_error *error);

#endif
