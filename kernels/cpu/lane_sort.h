/* Sorts every vector lane on its own. Compiled once per instruction set. */
#ifndef GA_CPU_LANE_SORT_H
#define GA_CPU_LANE_SORT_H

#include "kernels/cpu/vector.h"

/* x has room for `rows` rounded up to a power of two, and to 16. Keys are below 0x7FEFFFFF in their
 * top 32 bits. */
void GA_FOR_THIS_SET(ga_sort_lanes)(ga_ints *x, int rows, enum ga_keys keys);

#endif
