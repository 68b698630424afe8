/* Compares geometries, wherever they lie and however they are turned. */
#ifndef GA_CONFORMERS_SHAPE_H
#define GA_CONFORMERS_SHAPE_H

#include <stdbool.h>

double ga_point_distance(const double a[3], const double b[3]);

/* Whether each distance between two atoms agrees within the tolerance, and the geometries are not
 * mirror images, as the points of a scan at +60 and -60 degrees may be. */
bool ga_have_same_shape(const double *a, const double *b, int atoms, double tolerance);

#endif
