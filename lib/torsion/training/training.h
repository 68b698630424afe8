/* Reads genA's and RAGTAG's training files (see docs/training-files.md). */
#ifndef GA_TORSION_TRAINING_H
#define GA_TORSION_TRAINING_H

#include "lib/torsion/training/labels.h"

/* `notes` gets lines that say what was read. Free the model even if this fails. */
GA_CHECKED bool ga_training_read(struct ga_torsion_model *model, const char *path,
                                 struct ga_buffer *notes, struct ga_error *error);

/* The same, and keeps the declarations. Free the labels even if this fails. */
GA_CHECKED bool ga_training_read_labelled(struct ga_torsion_model *model, struct ga_labels *labels,
                                          const char *path, struct ga_buffer *notes,
                                          struct ga_error *error);

#endif
