/* scores.tsv and summary.json (see schemas/summary.schema.json). */
#ifndef GA_REPORT_SUMMARY_H
#define GA_REPORT_SUMMARY_H

#include "lib/problems/findings.h"
#include "lib/problems/problem.h"
#include "lib/report/outcome.h"

void ga_print_history(const struct ga_outcome *outcome, struct ga_buffer *out);
void ga_print_summary(const struct ga_problem *problem, const struct ga_outcome *outcome,
                      const struct ga_findings *findings, struct ga_buffer *out);

/* From the problem's hash on: the part that a stage's summary has too. */
void ga_print_summary_end(const struct ga_problem *problem, const struct ga_findings *findings,
                          struct ga_buffer *out);

#endif
