/* Signs that a fit, however well it scores, should not be trusted. */
#ifndef GA_TORSION_WARNINGS_H
#define GA_TORSION_WARNINGS_H

#include "lib/problems/torsion/review.h"

/* Adds a line for each. False if out of memory. */
GA_CHECKED bool ga_torsion_warn(const struct ga_review *review, struct ga_buffer *warnings);

#endif
