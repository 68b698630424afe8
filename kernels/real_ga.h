/* The genetic algorithm on reals. Its objective is a struct ga_dispersion. */
#ifndef GA_REAL_GA_H
#define GA_REAL_GA_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const struct ga_cpu_method ga_cpu_real_ga;
extern const struct ga_cuda_method ga_cuda_real_ga;

#ifdef __cplusplus
}
#endif

#endif
