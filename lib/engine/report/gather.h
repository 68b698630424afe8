/* Picks the result from a checkpoint and the solver's file. */
#ifndef GA_REPORT_GATHER_H
#define GA_REPORT_GATHER_H

#include "lib/engine/problem/problem.h"
#include "lib/engine/report/report.h"

/* `paths` are shards of one checkpoint, the solver's file, or both, in any order. The better
 * objective wins, and the solver a tie. Free the outcome even if this fails. */
GA_CHECKED bool ga_gather(struct ga_outcome *outcome, const struct ga_problem *problem,
                          char *const *paths, int count, struct ga_buffer *notes,
                          struct ga_error *error);

#endif
