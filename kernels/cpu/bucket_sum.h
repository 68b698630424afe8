/* Pair sums in time that grows as the rows. Compiled once per instruction set. */
#ifndef GA_CPU_BUCKET_SUM_H
#define GA_CPU_BUCKET_SUM_H

#include "kernels/cpu/vector.h"

/* The sum of |a - b| over all pairs of keys, which lie inside +-2^30 and are overwritten. There are
 * at least 2,048, and `scratch` has 2.4 vectors for each. */
int64_t GA_FOR_THIS_SET(ga_bucket_sum)(int32_t *keys, int rows, ga_ints *scratch);

#endif
