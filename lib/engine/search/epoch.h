/* Runs one shard from one checkpoint to the next. */
#ifndef GA_RUN_EPOCH_H
#define GA_RUN_EPOCH_H

#include "lib/engine/search/engine.h"

enum ga_epoch_state {
    GA_EPOCH_RUNNING,
    GA_EPOCH_PAUSED,
    GA_EPOCH_DONE,
    GA_EPOCH_STALLED,
    GA_EPOCH_AGREED,
    GA_EPOCH_ON_TARGET
};

struct ga_progress {
    enum ga_epoch_state state;
    int generation;
    int end;             /* of the epoch */
    double best;         /* in the user's terms */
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

/* When to break off an epoch so that it can be saved. At least one generation runs first. */
struct ga_pause {
    bool (*requested)(void);
    double after_seconds;
    bool happened;
};

/* The generation of the checkpoint that follows one at `generation`. */
int ga_epoch_end(const struct ga_settings *settings, int generation);

/* Runs the engine's population, from nothing if its history is empty, to the end of its epoch, a
 * pause, or a lone shard's stall or target, and stores its rows. Call it again after a pause. */
GA_CHECKED bool ga_run_epoch(struct ga_engine *engine, const struct ga_observer *observer,
                             struct ga_pause *pause, struct ga_error *error);

#endif
