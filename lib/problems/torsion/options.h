/* The job keys that add to a torsion fit's data: phases, base, test, and conformers' weights. */
#ifndef GA_TORSION_OPTIONS_H
#define GA_TORSION_OPTIONS_H

#include "lib/job/job.h"
#include "lib/problems/torsion/model.h"

GA_CHECKED bool ga_torsion_apply_options(struct ga_torsion_model *model, const struct ga_job *job,
                                         struct ga_buffer *notes, struct ga_error *error);

#endif
