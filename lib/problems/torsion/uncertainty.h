/* How far each fitted amplitude may be from the truth. The review has done the work. */
#ifndef GA_TORSION_UNCERTAINTY_H
#define GA_TORSION_UNCERTAINTY_H

#include "lib/problems/torsion/review.h"

/* A declared gene's standard error, in kcal/mol. INFINITY if neither the data nor a restraint
 * determine it. NAN if it was not fitted here, is fixed, or was dropped by max_terms, and in a fit
 * too large to analyse. */
double ga_amplitude_error(const struct ga_review *review, int declared);

#endif
