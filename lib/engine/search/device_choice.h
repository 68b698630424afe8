/* Choosing between CPU and GPU. Both give the same result, so only speed counts. */
#ifndef GA_RUN_DEVICE_CHOICE_H
#define GA_RUN_DEVICE_CHOICE_H

#include "lib/engine/search/engine.h"

enum ga_device_wish { GA_DEVICE_AUTO, GA_DEVICE_CPU, GA_DEVICE_GPU };

/* Until this epoch ends. `usual` is the generation at which such a run tends to stop, or 0. */
int ga_expected_generations(const struct ga_settings *settings, int generation, int usual);

/* Sets hardware->backend. GA_DEVICE_AUTO goes by the effort of the whole work, and `reason` says
 * why. Fails only if a GPU is demanded and there is none. */
GA_CHECKED bool ga_choose_device_for(enum ga_device_wish wish, struct ga_effort whole, int shard,
                                     struct ga_hardware *hardware, struct ga_error *reason,
                                     struct ga_error *error);

/* As ga_engine_open, on the device that suits the population's next epoch. Under GA_DEVICE_AUTO, a
 * job that the GPU cannot hold runs on the CPU. */
GA_CHECKED bool ga_engine_open_for_epoch(struct ga_engine *engine, enum ga_device_wish wish,
                                         struct ga_hardware hardware,
                                         const struct ga_problem *problem,
                                         struct ga_population *population, struct ga_error *reason,
                                         struct ga_error *error);

#endif
