/* Tells a training file's titles and rows of names from its declarations and headers. */
#ifndef GA_TORSION_TRAINING_LINES_H
#define GA_TORSION_TRAINING_LINES_H

#include "lib/torsion/training/labels.h"

/* Even a declaration that has lost its dash. */
bool ga_might_declare(const char *line);

/* A header or declaration that must not be split, since its punctuation belongs to a dataset's name
 * or an atom type, as in "ser,alpha chi1". */
bool ga_is_plain_line(const struct ga_labels *labels, const char *line);

/* For a row that is split. Names that end as a header does are the next dataset's header. */
bool ga_names_columns(const struct ga_labels *labels, const char *row);

/* False if such names say that the columns are in another order than the header's. Alters them. */
bool ga_names_are_in_order(const struct ga_labels *labels, const struct ga_dataset *dataset,
                           char *row);

#endif
