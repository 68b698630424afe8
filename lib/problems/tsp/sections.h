/* The data sections of a TSPLIB instance. Each is read from just after its keyword. */
#ifndef GA_TSP_SECTIONS_H
#define GA_TSP_SECTIONS_H

#include "lib/problems/tsp/instance.h"
#include "lib/problems/tsp/tsplib.h"

/* The values of EDGE_WEIGHT_FORMAT. NULL ends them. */
extern const char *const ga_weight_formats[];
enum { GA_FORMAT_FUNCTION };

/* Lines of `city x y`, or of `city x y z`, in any order. Free `*points` even if this fails. */
GA_CHECKED bool ga_read_points(struct ga_tsplib *file, int cities, int dimensions,
                               struct ga_point **points, struct ga_error *error);

/* Fills instance->matrix from one stream of numbers. */
GA_CHECKED bool ga_read_matrix(struct ga_tsplib *file, int format, struct ga_instance *instance,
                               struct ga_error *error);

#endif
