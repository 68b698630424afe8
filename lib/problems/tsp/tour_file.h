/* TSPLIB's .tour files. */
#ifndef GA_TSP_TOUR_FILE_H
#define GA_TSP_TOUR_FILE_H

#include "lib/io/input.h"
#include "lib/problems/tsp/instance.h"

enum { GA_LARGEST_TOUR_FILE = 1 << 24 }; /* bytes */

bool ga_is_tour_file(const char *text);

/* Reads a file's one tour, which must visit each city once. `stops` counts cities from 1. */
GA_CHECKED bool ga_tour_read(struct ga_input *input, int cities, double *stops,
                             struct ga_error *error);

/* `order` counts cities from 0. */
void ga_tour_print(const struct ga_instance *instance, const int32_t *order, int64_t length,
                   struct ga_buffer *out);

#endif
