/* The swarms of a group of patches, one patch to a vector lane. spot_lanes.c is compiled once per
 * instruction set. */
#ifndef GA_CPU_SPOT_LANES_H
#define GA_CPU_SPOT_LANES_H

#include "kernels/spots.h"

enum { GA_SPOT_LANES = 32 };

/* One axis of a particle. */
struct ga_axis_lanes {
    float position[GA_SPOT_LANES], velocity[GA_SPOT_LANES], best[GA_SPOT_LANES];
};

/* The particle of one number in each swarm. */
struct ga_particle_lanes {
    struct ga_axis_lanes x, y;
    double best_cost[GA_SPOT_LANES];
};

/* Fits the group that starts at patch `first`. `particles` is scratch. */
typedef void ga_spot_kernel(const struct ga_spot_work *work, int first,
                            struct ga_particle_lanes *particles);

ga_spot_kernel ga_fit_spots_portable, ga_fit_spots_avx2, ga_fit_spots_avx512;

#endif
