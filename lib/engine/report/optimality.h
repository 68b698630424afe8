/* The verdict on how near a result is to the best possible. */
#ifndef GA_REPORT_OPTIMALITY_H
#define GA_REPORT_OPTIMALITY_H

#include "lib/base/base.h"
#include "lib/engine/report/report.h"
#include "lib/io/html/html.h"

/* Objectives that differ by less than this are equal, as rounding the result moves them as much. */
#define GA_NEGLIGIBLE_GAP 1e-6

/* Whole objectives keep every digit. */
struct ga_numeral ga_objective_numeral(const struct ga_outcome *outcome, double value);

/* `unit` may be NULL. */
void ga_print_optimality(const struct ga_outcome *outcome, const char *unit, struct ga_buffer *out);

#endif
