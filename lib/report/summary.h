/* scores.tsv and summary.json (see schemas/summary.schema.json). */
#ifndef GA_REPORT_SUMMARY_H
#define GA_REPORT_SUMMARY_H

#include "lib/problems/findings.h"
#include "lib/problems/problem.h"
#include "lib/report/outcome.h"
#include "lib/run/stage.h"

void ga_print_history(const struct ga_outcome *outcome, struct ga_buffer *out);
void ga_print_summary(const struct ga_problem *problem, const struct ga_outcome *outcome,
                      const struct ga_findings *findings, struct ga_buffer *out);
void ga_print_stage_summary(const struct ga_problem *problem, const struct ga_settings *settings,
                            const struct ga_stage_totals *totals,
                            const struct ga_findings *findings, struct ga_buffer *out);

#endif
