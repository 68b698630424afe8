/* Scores genomes on the CPU. */
#ifndef GA_CPU_SCORER_H
#define GA_CPU_SCORER_H

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"

struct ga_cpu_scorer;

/* Borrows `simd` and `pool`. NULL if out of memory. */
struct ga_cpu_scorer *ga_cpu_scorer_open(const struct ga_dispersion *objective, int genes,
                                         const struct ga_simd_kernels *simd, struct ga_pool *pool);
void ga_cpu_scorer_close(struct ga_cpu_scorer *scorer);

/* Repairs the genomes in place first. */
void ga_cpu_score(struct ga_cpu_scorer *scorer, float *genomes, int count, int64_t *costs);

/* The same in two steps: up to GA_BATCH genomes at a time, from tasks that run on the pool's
 * threads; and then all of them, from outside it. */
void ga_cpu_score_batch(const struct ga_cpu_scorer *scorer, int thread, float *genomes, int count,
                        int64_t *results);
void ga_cpu_finish_scoring(struct ga_cpu_scorer *scorer, const float *genomes, int count,
                           int64_t *costs);

#endif
