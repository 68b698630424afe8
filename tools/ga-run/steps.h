/* The steps of a run, which but for the first are ga.mk's. Each function gives an exit status. */
#ifndef GA_TOOLS_RUN_STEPS_H
#define GA_TOOLS_RUN_STEPS_H

#include "lib/engine/run/run.h"

enum { EVERY_SHARD = -1 };

struct steps {
    const char *makefile; /* NULL for the one beside this executable */
    const char *directory;
    int jobs; /* 0 leaves it to an outer Make */
    int device, simd, threads;
    double save_every;
};

/* Call once, before any step. */
GA_CHECKED bool steps_set_up(const struct steps *steps, struct ga_error *error);

int step_prepare(const struct steps *steps, const char *source, bool is_input);
int step_epoch(const struct steps *steps, const struct ga_run *run, const struct ga_status *status,
               int shard);
/* Solves first, if the job asks for that and it is not yet done. */
int step_report(const struct steps *steps, const struct ga_run *run,
                const struct ga_status *status);

#endif
