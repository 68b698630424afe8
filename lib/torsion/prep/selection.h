/* A job's `fit`: the torsion types that it chooses, and their genes. */
#ifndef GA_PREP_SELECTION_H
#define GA_PREP_SELECTION_H

#include "lib/torsion/prep/datasets.h"

/* Gives the model its types and genes. Some dataset must count, and each type will occur in one
 * that does. */
GA_CHECKED bool ga_select_types(struct ga_torsion_model *model, const struct ga_yaml *fit,
                                const struct ga_dataset_list *list, struct ga_error *error);

#endif
