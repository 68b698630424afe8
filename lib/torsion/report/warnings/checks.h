/* The kinds of warning. Those that return false ran out of memory. `genes` are the free ones. */
#ifndef GA_TORSION_WARNINGS_CHECKS_H
#define GA_TORSION_WARNINGS_CHECKS_H

#include "lib/torsion/report/review.h"

GA_CHECKED bool ga_warn_of_outliers(const struct ga_review *review, struct ga_buffer *out);

/* For amplitudes that were fitted here. */
GA_CHECKED bool ga_warn_of_loose_terms(const struct ga_review *review, struct ga_buffer *out);
GA_CHECKED bool ga_warn_of_gaps(const struct ga_review *review, struct ga_buffer *out);
void ga_warn_of_large_amplitudes(const struct ga_review *review, const double *genes,
                                 struct ga_buffer *out);
void ga_warn_of_cancelling_terms(const struct ga_review *review, const double *genes,
                                 struct ga_buffer *out);
GA_CHECKED bool ga_warn_of_predictions(const struct ga_review *review, struct ga_buffer *out);

/* For parameters that are only scored, which no job line can change. */
void ga_warn_of_given_amplitudes(const struct ga_review *review, struct ga_buffer *out);
void ga_warn_of_given_scores(const struct ga_review *review, struct ga_buffer *out);

#endif
