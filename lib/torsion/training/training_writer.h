/* Writes a model as a training file in RAGTAG's dialect (see docs/training-files.md). */
#ifndef GA_PREP_TRAINING_WRITER_H
#define GA_PREP_TRAINING_WRITER_H

#include "lib/engine/job/job.h"
#include "lib/torsion/model.h"

/* The model's types share all of their genes or none. Fails if the file would have another optimum
 * than the job has without a restraint; `notes` hears of all else that the file cannot hold. */
GA_CHECKED bool ga_print_training(const struct ga_torsion_model *model, const struct ga_job *job,
                                  struct ga_buffer *out, struct ga_buffer *notes,
                                  struct ga_error *error);

#endif
