/* A job's torsion data, with the keys that add to them: phases, base, test and the weights. */
#ifndef GA_TORSION_OPTIONS_H
#define GA_TORSION_OPTIONS_H

#include "lib/engine/job/job.h"
#include "lib/torsion/model.h"

/* Free the model even if this fails. */
GA_CHECKED bool ga_torsion_load(struct ga_torsion_model *model, const struct ga_job *job,
                                struct ga_buffer *notes, struct ga_error *error);

#endif
