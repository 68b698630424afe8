/* Breeds real-valued children. Compiled once per instruction set. */
#ifndef GA_CPU_LANE_BREED_H
#define GA_CPU_LANE_BREED_H

#include "kernels/cpu/vector.h"
#include "kernels/ops/breeding.h"

/* Children first .. end - 1 of an island, whose children start at `children`. */
void GA_FOR_THIS_SET(ga_breed_lanes)(const struct ga_operators *ops, const struct ga_island *island,
                                     int first, int end, float *children);

#endif
