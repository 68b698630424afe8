/* The report's section on how each island's best approached the bound. */
#ifndef GA_REPORT_CONVERGENCE_H
#define GA_REPORT_CONVERGENCE_H

#include "lib/engine/report/report.h"
#include "lib/io/html/html.h"

/* Adds nothing if no generation was bred. */
void ga_add_convergence(const struct ga_outcome *outcome, struct ga_page *page);

#endif
