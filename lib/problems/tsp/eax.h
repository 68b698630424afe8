/* The genetic algorithm on tours, by edge assembly crossover. Its operators are in
 * kernels/ops/tour. */
#ifndef GA_TSP_EAX_H
#define GA_TSP_EAX_H

#include "lib/engine/problem/problem.h"

extern const struct ga_algorithm ga_eax_algorithm;

#endif
