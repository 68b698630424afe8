/* Scores genomes on the CPU by relaxing their conformers. */
#ifndef GA_CPU_RELAXED_SCORER_H
#define GA_CPU_RELAXED_SCORER_H

#include "kernels/cpu/relax.h"

struct ga_relaxed_scorer;

/* For `objective->relaxed`. Borrows all three. NULL if out of memory. */
struct ga_relaxed_scorer *ga_relaxed_scorer_open(const struct ga_dispersion *objective, int genes,
                                                 const struct ga_simd_kernels *simd,
                                                 struct ga_pool *pool);
void ga_relaxed_scorer_close(struct ga_relaxed_scorer *scorer);

void ga_add_relaxed_costs(struct ga_relaxed_scorer *scorer, const float *genomes, int count,
                          int64_t *costs);

#endif
