/* Where a run stands and what comes next, judged by the contents of its files, not their times. */
#ifndef GA_RUN_STATUS_H
#define GA_RUN_STATUS_H

#include "lib/job/settings.h"

enum { GA_NOT_STARTED = -1 };

struct ga_status {
    struct ga_settings settings;
    int generation; /* the newest that every shard has reached, or GA_NOT_STARTED */
    double best;    /* at the last record up to that generation */
    bool finished;
    int next_generation; /* where the next epoch ends */
    bool migrates;       /* whether shards trade before it */
};

GA_CHECKED bool ga_status_read(struct ga_status *status, const char *directory,
                               struct ga_error *error);

#endif
