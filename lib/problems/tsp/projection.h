/* Where to draw an instance's cities. */
#ifndef GA_TSP_PROJECTION_H
#define GA_TSP_PROJECTION_H

#include "lib/problems/tsp/atlas.h"

struct ga_projection {
    struct ga_point *spots; /* x to the right and y up, to one scale; NULL if out of memory */
    double lap;             /* the width after which x repeats, or 0 */
    const char *caption;    /* says what the positions mean */
};

/* The caller frees `spots`. */
struct ga_projection ga_project_cities(const struct ga_atlas *atlas);

#endif
