/* The table of one torsion type's amplitudes. */
#ifndef GA_TORSION_PAGE_TERMS_H
#define GA_TORSION_PAGE_TERMS_H

#include "lib/torsion/report/review.h"

void ga_print_terms(const struct ga_review *review, int type, struct ga_buffer *out);

#endif
