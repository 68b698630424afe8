/* report.html: the frame that every problem shares, around the problem's own sections. */
#ifndef GA_REPORT_PAGE_H
#define GA_REPORT_PAGE_H

#include "lib/engine/problem/findings.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/report/outcome.h"

/* Adds the shared sections to findings->page, and prints the whole. */
void ga_print_page(const struct ga_problem *problem, const struct ga_outcome *outcome,
                   struct ga_findings *findings, struct ga_buffer *out);

/* The same for a problem that is run in batches, which has no outcome. */
void ga_print_stage_page(const struct ga_problem *problem, struct ga_findings *findings,
                         struct ga_buffer *out);

#endif
