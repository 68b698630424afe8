/* Turns a parmfile into a job's settings. */
#ifndef GA_LEGACY_TRANSLATION_H
#define GA_LEGACY_TRANSLATION_H

#include "lib/engine/job/job.h"
#include "lib/torsion/gena/parmfile.h"
#include "lib/torsion/training/labels.h"

/* Checks the keys against each other and the declarations, and leaves in the parmfile the values
 * that will be used. `notes` gets a warning for each that is not as written. */
GA_CHECKED bool ga_parmfile_translate(struct ga_parmfile *parmfile, const struct ga_labels *labels,
                                      struct ga_settings *settings, struct ga_buffer *notes,
                                      struct ga_error *error);

#endif
