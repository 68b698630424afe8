/* The syntax of a training file's declarations, in both dialects. */
#ifndef GA_TORSION_DECLARATION_H
#define GA_TORSION_DECLARATION_H

#include "lib/torsion/training/labels.h"

/* Reads one line that starts with - or +. `notes` hears of readings that may surprise. */
GA_CHECKED bool ga_labels_declare(struct ga_labels *labels, char *line, struct ga_place place,
                                  struct ga_buffer *notes, struct ga_error *error);

#endif
