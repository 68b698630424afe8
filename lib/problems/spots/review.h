/* What is known of the fitted centres, for the result files and the page. */
#ifndef GA_PROBLEMS_SPOTS_REVIEW_H
#define GA_PROBLEMS_SPOTS_REVIEW_H

#include "lib/engine/job/job.h"
#include "lib/problems/spots/patches.h"

enum { GA_MOST_TRACED_PATCHES = 32 };

/* A centre is unsettled if a step of twice this lowers its rms. */
#define GA_SPOT_TOLERANCE 5e-4

/* Patches that share a trait. */
struct ga_patch_tally {
    int count;
    int first_line;
};

struct ga_spot_review {
    const struct ga_patches *patches;
    struct ga_spot_search search;
    struct ga_centre *centres;
    double *rms; /* at the centres, from the exact model */
    double mean_rms, worst_rms;
    int generations; /* of the longest swarm */
    int64_t evaluations;
    int on_target;
    struct ga_patch_tally on_edge, unsettled, misfits;
    /* Batches keep no history, so a few swarms are run again. */
    int traced;
    double *history; /* traced x (search.generations + 1): the best rms */
};

/* Free the review even if this fails. */
GA_CHECKED bool ga_review_spots(struct ga_spot_review *review, const struct ga_patches *patches,
                                const struct ga_settings *settings, const struct ga_buffer *states,
                                struct ga_error *error);
void ga_spot_review_free(struct ga_spot_review *review);

/* The patch that a trace follows. They are evenly spaced. */
int ga_traced_patch(const struct ga_spot_review *review, int trace);
double ga_traced_rms(const struct ga_spot_review *review, int trace, int generation);

#endif
