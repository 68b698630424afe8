/* Choosing between CPU and GPU. Both give the same result, so only speed counts. */
#ifndef GA_RUN_DEVICE_CHOICE_H
#define GA_RUN_DEVICE_CHOICE_H

#include "lib/run/engine.h"

enum ga_device_wish { GA_DEVICE_AUTO, GA_DEVICE_CPU, GA_DEVICE_GPU };

/* Sets hardware->backend for the epoch that starts at `header`. For GA_DEVICE_AUTO,
 * `reason` says why. Fails only if a GPU is demanded and there is none. */
GA_CHECKED bool ga_choose_device(enum ga_device_wish wish, const struct ga_problem *problem,
                                 const struct ga_header *header, struct ga_hardware *hardware,
                                 struct ga_error *reason, struct ga_error *error);

/* The same for any work, given the effort of the whole of it. */
GA_CHECKED bool ga_choose_device_for(enum ga_device_wish wish, struct ga_effort whole, int shard,
                                     struct ga_hardware *hardware, struct ga_error *reason,
                                     struct ga_error *error);

#endif
