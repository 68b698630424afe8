/* The particle swarm. Its update is in kernels/ops/swarm.h. */
#ifndef GA_ALGORITHMS_SWARM_H
#define GA_ALGORITHMS_SWARM_H

#include "lib/engine/problem/algorithm.h"

/* For reals under the dispersion objective. Each island is one swarm. */
extern const struct ga_algorithm ga_swarm_algorithm;

struct ga_swarm_settings ga_swarm_defaults(int update);

#endif
