/* Fitting a batch of patches, and the centres that it leaves (see schemas/batch.md). */
#ifndef GA_PROBLEMS_SPOTS_FITTING_H
#define GA_PROBLEMS_SPOTS_FITTING_H

#include "lib/engine/run/run.h"
#include "lib/problems/spots/patches.h"

enum { GA_MOST_SPOT_GENERATIONS = 100000 };

struct ga_spot_search ga_spot_search_of(const struct ga_settings *settings);

/* Fails on settings beyond the kernels. `job` gives the places, and may be NULL. */
GA_CHECKED bool ga_check_spot_settings(const struct ga_settings *settings,
                                       const struct ga_yaml *job, struct ga_error *error);

/* The stage's `advance`. */
GA_CHECKED bool ga_fit_batch(const struct ga_problem *problem, const struct ga_settings *settings,
                             struct ga_batch *batch, struct ga_error *error);

/* Fills in one centre for each patch, from the states of all batches. */
GA_CHECKED bool ga_gather_centres(const struct ga_patches *patches, const struct ga_buffer *states,
                                  struct ga_centre *centres, struct ga_error *error);

#endif
