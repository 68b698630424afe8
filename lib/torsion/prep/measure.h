/* Fills a dataset from its files, on many threads. Neither rows nor errors depend on how many. */
#ifndef GA_PREP_MEASURE_H
#define GA_PREP_MEASURE_H

#include "kernels/cpu/pool.h"
#include "lib/torsion/prep/datasets.h"

/* Adds the entry to a model that has its types. */
GA_CHECKED bool ga_measure_dataset(struct ga_torsion_model *model,
                                   const struct ga_dataset_entry *entry, struct ga_pool *pool,
                                   struct ga_error *error);

#endif
