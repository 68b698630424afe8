/* The genetic algorithm. Its operators are in kernels/ops. */
#ifndef GA_ALGORITHMS_GENETIC_H
#define GA_ALGORITHMS_GENETIC_H

#include "lib/engine/problem/algorithm.h"

/* For reals under the dispersion objective. */
extern const struct ga_algorithm ga_genetic_algorithm;

/* These suit any genome whose children compete with their parents. The first scores twice the
 * population in starters, and keeps the better half. */
int64_t ga_genetic_start(struct ga_device device, const struct ga_settings *settings);
int64_t ga_genetic_step(struct ga_device device, const struct ga_settings *settings,
                        int generation);

#endif
