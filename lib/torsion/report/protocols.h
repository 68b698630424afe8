/* What reports say of where each dataset's MM energies came from. */
#ifndef GA_PREP_PROTOCOLS_H
#define GA_PREP_PROTOCOLS_H

#include "lib/engine/problem/problem.h"
#include "lib/torsion/model.h"

/* Adds "protocols" to the summary, and a row to the page. Nothing for a training file. */
void ga_report_protocols(const struct ga_torsion_model *model, struct ga_findings *findings);

#endif
