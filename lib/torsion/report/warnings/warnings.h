/* Signs that a fit, however well it scores, should not be trusted (see docs/report.md). */
#ifndef GA_TORSION_WARNINGS_H
#define GA_TORSION_WARNINGS_H

#include "lib/torsion/report/review.h"

/* Adds at most one line of each kind. A job line that mends it ends the line, in backticks. False
 * if out of memory. */
GA_CHECKED bool ga_torsion_warn(const struct ga_review *review, struct ga_buffer *warnings);

#endif
