/* Where a run stands and what comes next, judged by the contents of its files, not their times. */
#ifndef GA_RUN_STATUS_H
#define GA_RUN_STATUS_H

#include "lib/engine/problem/problem.h"
#include "lib/engine/run/directory.h"

enum { GA_NOT_STARTED = -1 };

/* A prepared run directory. */
struct ga_run {
    const char *directory;
    struct ga_settings settings;
    struct ga_problem problem;
};

/* Borrows `directory`. Free run->problem even if this fails. */
GA_CHECKED bool ga_run_open(struct ga_run *run, const char *directory, struct ga_error *error);

struct ga_status {
    int generation; /* the newest that every shard has reached, or GA_NOT_STARTED */
    bool finished;
    int next_generation; /* where the next epoch ends */
    bool migrates;       /* whether shards trade before it */
    bool edit_waits;     /* a checkpoint was edited, and the run has yet to follow that */
    int epochs_left;     /* at most; -1 if the run goes on until it stalls */
};

/* Checkpoints beyond generation `last` do not count. */
GA_CHECKED bool ga_status_read(struct ga_status *status, const struct ga_run *run, int last,
                               struct ga_error *error);

/* Whether a shard has yet to write the next epoch's checkpoint. */
bool ga_shard_is_pending(const struct ga_status *status, const struct ga_run *run, int shard);

struct ga_shard_status {
    double best;
    int generation; /* or GA_NOT_STARTED */
    bool mid_epoch;
};

/* One for each shard, from its newest checkpoint or save. Safe while the run goes on. */
GA_CHECKED bool ga_shard_statuses_read(struct ga_shard_status *statuses, const struct ga_run *run,
                                       struct ga_error *error);

#endif
