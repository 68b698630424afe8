/* Conformers' weights, from the job keys weights, exclude, energy_cutoff and boltzmann. */
#ifndef GA_TORSION_WEIGHTS_H
#define GA_TORSION_WEIGHTS_H

#include "lib/io/yaml_tree.h"
#include "lib/torsion/model.h"

GA_CHECKED bool ga_torsion_weigh(struct ga_torsion_model *model, const struct ga_yaml *job,
                                 struct ga_buffer *notes, struct ga_error *error);

/* How `weights` and `exclude` name a dataset, as a YAML key: by its name, or by "#N", its number
 * from 1, if another dataset has the same. */
void ga_print_dataset_key(const struct ga_torsion_model *model, int dataset, struct ga_buffer *out);

#endif
