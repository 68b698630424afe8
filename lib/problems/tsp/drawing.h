/* A tour's part of the report page. */
#ifndef GA_TSP_DRAWING_H
#define GA_TSP_DRAWING_H

#include "lib/io/html/html.h"
#include "lib/problems/tsp/atlas.h"

/* `order` counts cities from 0. False if out of memory. */
GA_CHECKED bool ga_draw_tour(const struct ga_atlas *atlas, const int32_t *order, int64_t length,
                             struct ga_page *page);

#endif
