/* A problem that is run as a stage of its own, not by epochs of populations. Its work falls into
 * independent batches, which the shards take in turn. A finished batch leaves bytes of the
 * problem's own choosing, and the report is made from those alone. */
#ifndef GA_RUN_STAGE_H
#define GA_RUN_STAGE_H

#include "lib/engine/problem/findings.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/search/device_choice.h"

/* Asked between pieces of long work whether to hand it back unfinished. NULL never pauses. */
typedef bool ga_pause(void);

struct ga_batch {
    int number;
    int left; /* batches that this process has yet to finish, this one included */
    enum ga_device_wish device;
    int shard; /* for ga_find_cuda_backend */
    int threads;
    enum ga_simd simd;
    ga_pause *pause; /* a batch of a few seconds may ignore it */

    struct ga_buffer state; /* empty, or what the last call left */
    bool finished;
    struct ga_error hardware; /* what did the work, and why, for the log */
};

/* The members of summary.json that every problem has. */
struct ga_stage_totals {
    double score;
    int generations;
    int64_t evaluations;
};

struct ga_stage {
    bool searches; /* with an algorithm, a seed and a population */
    int (*count_batches)(const struct ga_problem *problem);
    /* Works until the batch is finished or told to pause, and replaces its state. The finished
     * state must not depend on the hardware or on the pauses. */
    bool (*advance)(const struct ga_problem *problem, const struct ga_settings *settings,
                    struct ga_batch *batch, struct ga_error *error);
    /* Writes up the finished states, one for each batch. */
    bool (*report)(const struct ga_problem *problem, const struct ga_settings *settings,
                   const struct ga_buffer *states, struct ga_findings *findings,
                   struct ga_stage_totals *totals, struct ga_error *error);
};

#endif
