/* The results of a stage: the problem's own files, report.html and summary.json. */
#ifndef GA_REPORT_STAGE_RESULTS_H
#define GA_REPORT_STAGE_RESULTS_H

#include "lib/engine/run/batches.h"

/* Fails if a batch is unfinished. Free the findings even then. */
GA_CHECKED bool ga_stage_results(const struct ga_run *run, struct ga_findings *findings,
                                 struct ga_error *error);

#endif
