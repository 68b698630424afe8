/* Writes up torsion parameters: the frcmod, tables, warnings and the report's sections. */
#ifndef GA_TORSION_RESULTS_H
#define GA_TORSION_RESULTS_H

#include "lib/engine/problem/problem.h"
#include "lib/torsion/report/review.h"

/* The `report` of a torsion problem. */
bool ga_torsion_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                       struct ga_findings *findings);

#endif
