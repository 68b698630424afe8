/* An instance, and the map of it that the back ends read. */
#ifndef GA_TSP_ATLAS_H
#define GA_TSP_ATLAS_H

#include "lib/problems/tsp/instance.h"

/* Starts as {0}. `map` points into the rest. */
struct ga_atlas {
    struct ga_instance instance;
    struct ga_map map;
    struct ga_point *globe; /* GEO only, like the next */
    double *arc_cosines;
    struct ga_neighbour *neighbours;
};

/* Makes the map of the instance. False if out of memory. */
GA_CHECKED bool ga_atlas_build(struct ga_atlas *atlas);
void ga_atlas_free(struct ga_atlas *atlas);

/* GEO writes degrees and minutes as DDD.MM. */
double ga_geo_degrees(double coordinate);

#endif
