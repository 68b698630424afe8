/* Torsion energies as Fourier series, one per type, and how well they fit a dataset. */
#ifndef GA_TORSION_SERIES_H
#define GA_TORSION_SERIES_H

#include "lib/torsion/model.h"

/* One for each type of a model that has a base, for the caller to free. NULL if out of memory. */
struct ga_series *ga_base_series(const struct ga_torsion_model *model);

/* The base terms that E_MM holds, and that the result keeps. */
struct ga_series ga_kept_series(const struct ga_torsion_model *model, int type);

/* A type's kept terms, and those given by one amplitude per declared gene. */
struct ga_series ga_fitted_series(const struct ga_torsion_model *model, int type,
                                  const double *amplitudes);

/* E_QM - E_MM of each row, up to a constant, were the types to have these series. NULL series give
 * E_MM as it is. */
void ga_series_residuals(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                         const struct ga_series *series, double *residuals);

#endif
