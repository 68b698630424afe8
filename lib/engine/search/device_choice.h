/* Choosing between CPU and GPU. Both give the same result, so only speed counts. */
#ifndef GA_RUN_DEVICE_CHOICE_H
#define GA_RUN_DEVICE_CHOICE_H

#include "lib/engine/search/engine.h"

enum ga_device_wish { GA_DEVICE_AUTO, GA_DEVICE_CPU, GA_DEVICE_GPU };

/* What is known of a search's speed, by estimate or by measurement. */
struct ga_outlook {
    double cpu_seconds, gpu_seconds; /* for one generation */
    int generations;                 /* expected before this process ends */
    bool gpu_started;
};

/* From the algorithm's cost model, for the epoch that goes on from `header`. */
struct ga_outlook ga_estimate_outlook(const struct ga_problem *problem,
                                      const struct ga_header *header,
                                      const struct ga_hardware *hardware);

/* `usual` is the generation at which such a run tends to end by itself, or 0. */
int ga_expected_generations(const struct ga_settings *settings, int generation, int usual);

enum ga_opening { GA_OPEN_ON_CPU, GA_TIME_THE_CPU, GA_OPEN_ON_GPU };

/* Where to begin, given estimates alone. They can be out by a factor of several, so in doubt the
 * CPU is timed first, if that costs little. */
enum ga_opening ga_choose_opening(struct ga_outlook outlook);

/* Whether a running search should go over to the other device. */
bool ga_move_pays(struct ga_outlook outlook, bool on_gpu);

/* Sets hardware->backend for good. GA_DEVICE_AUTO goes by the effort of the whole work, and
 * `reason` says why. Fails only if a GPU is demanded and there is none. */
GA_CHECKED bool ga_choose_device_for(enum ga_device_wish wish, struct ga_effort whole, int shard,
                                     struct ga_hardware *hardware, struct ga_error *reason,
                                     struct ga_error *error);

#define GA_TOO_LITTLE_WORK "too little work to repay starting a GPU"
#define GA_EXPECTED_FASTER "expected to be the faster"

#endif
