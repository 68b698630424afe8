/* What the files of the spots problem share. */
#ifndef GA_PROBLEMS_SPOTS_INTERNAL_H
#define GA_PROBLEMS_SPOTS_INTERNAL_H

#include "kernels/spots.h"
#include "lib/engine/run/run.h"

#define GA_CENTRES_FILE "centres.tsv"

enum { GA_MOST_SPOT_GENERATIONS = 100000 };

struct ga_patches {
    int count;
    int batch_size;
    int *lines;
    double *pixels; /* count x GA_PATCH_PIXELS */
};

static inline const double *ga_patch(const struct ga_patches *patches, int index) {
    return patches->pixels + ga_row(index, GA_PATCH_PIXELS);
}

/* The patches in a batch. Batch n starts at patch n x batch_size. */
static inline int ga_patches_in_batch(const struct ga_patches *patches, int batch) {
    return ga_min(patches->batch_size, patches->count - batch * patches->batch_size);
}

/* --- fitting.c */

struct ga_spot_search ga_spot_search_of(const struct ga_settings *settings);

/* Fails on settings beyond the kernels. `job` gives the places, and may be NULL. */
GA_CHECKED bool ga_check_spot_settings(const struct ga_settings *settings,
                                       const struct ga_yaml *job, struct ga_error *error);

/* The batches' `advance`. */
GA_CHECKED bool ga_fit_batch(const struct ga_problem *problem, const struct ga_settings *settings,
                             struct ga_batch *batch, struct ga_error *error);

/* Fills in one centre for each patch, from the states of all batches. */
GA_CHECKED bool ga_gather_centres(const struct ga_patches *patches, const struct ga_buffer *states,
                                  struct ga_centre *centres, struct ga_error *error);

/* --- report.c */

/* The batches' `report`. */
GA_CHECKED bool ga_spots_report(const struct ga_problem *problem,
                                const struct ga_settings *settings, const struct ga_buffer *states,
                                struct ga_findings *findings, struct ga_batch_totals *totals,
                                struct ga_error *error);

#endif
