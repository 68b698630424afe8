/* The algorithms that search a knapsack. */
#ifndef GA_KNAPSACK_SEARCHES_H
#define GA_KNAPSACK_SEARCHES_H

#include "lib/engine/problem/problem.h"

/* The genetic algorithm on bits, with greedy repair. */
extern const struct ga_algorithm ga_packing_algorithm;

/* A row is a walker's best so far, and a generation is one repetition. */
extern const struct ga_algorithm ga_walk_algorithm;

#endif
