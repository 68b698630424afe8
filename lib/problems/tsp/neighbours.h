/* Each city's nearest cities, which are all that the operators try to join it to. */
#ifndef GA_TSP_NEIGHBOURS_H
#define GA_TSP_NEIGHBOURS_H

#include "kernels/ops/tour/map.h"

/* What map->neighbours should hold, for the caller to free. NULL if out of memory. If there are
 * too few cities, a list ends with repeats. */
struct ga_neighbour *ga_find_neighbours(const struct ga_map *map);

#endif
