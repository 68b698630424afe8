/* Distances and angles between atoms. `xyz` holds x, y and z of each atom in turn, in angstroms. */
#ifndef GA_AMBER_GEOMETRY_H
#define GA_AMBER_GEOMETRY_H

#include <stddef.h>

#include "lib/base/base.h"

struct ga_vector {
    double x, y, z;
};

static inline struct ga_vector ga_displacement(const double *xyz, int from, int to) {
    const double *a = xyz + 3 * (size_t)from;
    const double *b = xyz + 3 * (size_t)to;
    return (struct ga_vector){b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

static inline double ga_squared_separation(const double *xyz, int from, int to) {
    struct ga_vector d = ga_displacement(xyz, from, to);
    return d.x * d.x + d.y * d.y + d.z * d.z;
}

/* The angle at atoms[1]. */
double ga_angle_radians(const double *xyz, const int atoms[3]);

/* From -180 to 180, with IUPAC's sign: positive if, seen along the middle bond, the near bond turns
 * clockwise to cover the far one. False if three of the atoms are in line, where sander takes the
 * dihedral's energy as zero. */
GA_CHECKED bool ga_dihedral_degrees(const double *xyz, const int atoms[4], double *degrees);

/* The same angle, as a point on the unit circle. */
GA_CHECKED bool ga_dihedral_direction(const double *xyz, const int atoms[4], double *cosine,
                                      double *sine);

#endif
