/* Takes a run directory from step to step, while holding its lock. */
#ifndef GA_TOOLS_RUN_DRIVER_H
#define GA_TOOLS_RUN_DRIVER_H

#include "tools/ga-run/steps.h"

enum stage { STAGE_ALL, STAGE_PREP, STAGE_SHARD, STAGE_REPORT };

struct order {
    enum stage stage;
    const char *source; /* the job or input, for STAGE_ALL and STAGE_PREP */
    bool is_input;
    int shard; /* for STAGE_SHARD; otherwise EVERY_SHARD */
};

/* Gives the exit status. */
int drive(const struct steps *steps, struct order order);

#endif
