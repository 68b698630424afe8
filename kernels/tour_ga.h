/* The genetic algorithm on tours. Its objective is a struct ga_map, and a row is the cities in the
 * order of their visits. Breeding scores the children. */
#ifndef GA_TOUR_GA_H
#define GA_TOUR_GA_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const struct ga_cpu_method ga_cpu_tour_ga;
extern const struct ga_cuda_method ga_cuda_tour_ga;

#ifdef __cplusplus
}
#endif

#endif
