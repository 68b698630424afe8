/* Builds a torsion model from a job's `fit` and `datasets` (see docs/datasets.md). */
#ifndef GA_PREP_PREP_H
#define GA_PREP_PREP_H

#include "lib/engine/job/job.h"
#include "lib/torsion/model.h"

/* `notes` gets lines that say what was read. Free the model
 * even if this fails. */
GA_CHECKED bool ga_prepare_model(struct ga_torsion_model *model, const struct ga_job *job,
                                 struct ga_buffer *notes, struct ga_error *error);

/* Once the job's other options are applied: adds the warnings about the data to the notes. */
GA_CHECKED bool ga_note_doubts(struct ga_torsion_model *model, struct ga_buffer *notes,
                               struct ga_error *error);

#endif
