/* A dataset's conformers, read again and measured with another topology of their molecule. */
#ifndef GA_PARAMETERS_RESIDUALS_H
#define GA_PARAMETERS_RESIDUALS_H

#include "lib/torsion/prep/datasets.h"

/* E_QM less the full MM energy of `rebuilt`, by row and up to a constant. `before` is the same for
 * the dataset's own topology. */
GA_CHECKED bool ga_rebuilt_residuals(const struct ga_dataset_entry *entry,
                                     const struct ga_mm_topology *rebuilt, int rows,
                                     const double *before, double *residuals,
                                     struct ga_error *error);

#endif
