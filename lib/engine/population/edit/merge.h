/* Keeps the best of two refreshed populations, ranked and marked as edited. */
#ifndef GA_INSPECT_MERGE_H
#define GA_INSPECT_MERGE_H

#include "lib/engine/population/population.h"

/* Island i of `other` competes for the rows of island i, modulo the islands there are. A genome
 * that an island already has is not added again. */
GA_CHECKED bool ga_population_merge(struct ga_population *population,
                                    const struct ga_population *other, struct ga_error *error);

#endif
