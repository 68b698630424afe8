/* The genetic algorithm on tours, by edge assembly crossover. Its operators are in
 * kernels/ops/tour. */
#ifndef GA_ALGORITHMS_EAX_H
#define GA_ALGORITHMS_EAX_H

#include "lib/algorithms/algorithm.h"

extern const struct ga_algorithm ga_eax_algorithm;

#endif
