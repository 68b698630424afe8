/* The minimiser on threads that it borrows. */
#ifndef GA_CPU_RELAX_H
#define GA_CPU_RELAX_H

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"
#include "kernels/relax.h"

struct ga_cpu_relaxer {
    const struct ga_mm_model *models;
    const struct ga_relax_lanes *kernel;
    struct ga_pool *pool;
    size_t bytes; /* of memory, for each thread */
    char *memory;
};

/* False if out of memory. Free `memory` alone. */
bool ga_cpu_relaxer_open(struct ga_cpu_relaxer *relaxer, const struct ga_mm_model *models,
                         int model_count, const struct ga_simd_kernels *simd, struct ga_pool *pool);
void ga_cpu_relax(const struct ga_cpu_relaxer *relaxer, const struct ga_relax_batch *batch);

#endif
