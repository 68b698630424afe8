/* What in a job keeps the fit from the base, so that it can end up worse whatever the restraint. */
#ifndef GA_TORSION_WARNINGS_OBSTACLES_H
#define GA_TORSION_WARNINGS_OBSTACLES_H

#include "lib/torsion/report/review.h"

/* The score under a rigid restraint: that of the allowed genes nearest the centre. NAN if out of
 * memory. */
double ga_rigid_score(const struct ga_problem *problem);

/* The end of a warning, for a job whose rigid score is worse than the base's. The limits are to
 * blame if the centre itself is no worse. */
void ga_advise_on_obstacle(const struct ga_review *review, bool blame_limits,
                           struct ga_buffer *out);

#endif
