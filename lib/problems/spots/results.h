/* Writes up the centres: their files, the summary, the warnings and the page. */
#ifndef GA_SPOTS_RESULTS_H
#define GA_SPOTS_RESULTS_H

#include "lib/engine/run/run.h"

#define GA_CENTRES_FILE "centres.tsv"

/* The stage's `report`. */
GA_CHECKED bool ga_spots_report(const struct ga_problem *problem,
                                const struct ga_settings *settings, const struct ga_buffer *states,
                                struct ga_findings *findings, struct ga_stage_totals *totals,
                                struct ga_error *error);

#endif
