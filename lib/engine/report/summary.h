/* scores.tsv and summary.json (see schemas/summary.schema.json). */
#ifndef GA_REPORT_SUMMARY_H
#define GA_REPORT_SUMMARY_H

#include "lib/engine/problem/problem.h"
#include "lib/engine/report/report.h"
#include "lib/engine/run/run.h"

void ga_print_history(const struct ga_outcome *outcome, struct ga_buffer *out);
void ga_print_summary(const struct ga_problem *problem, const struct ga_outcome *outcome,
                      const struct ga_findings *findings, struct ga_buffer *out);
void ga_print_stage_summary(const struct ga_problem *problem, const struct ga_settings *settings,
                            const struct ga_stage_totals *totals,
                            const struct ga_findings *findings, struct ga_buffer *out);

#endif
