#include "lib/chem/mm/geometry.h"

#include <math.h>

#include "lib/base/maths.h"

static double dot(struct ga_vector a, struct ga_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct ga_vector cross(struct ga_vector a, struct ga_vector b) {
    return (struct ga_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

double ga_angle_radians(const double *xyz, const int atoms[3]) {
    struct ga_vector a = ga_displacement(xyz, atoms[1], atoms[0]);
    struct ga_vector b = ga_displacement(xyz, atoms[1], atoms[2]);
    struct ga_vector normal = cross(a, b);
    return ga_atan2(sqrt(dot(normal, normal)), dot(a, b));
}

bool ga_dihedral_direction(const double *xyz, const int atoms[4], double *cosine, double *sine) {
    const double least_normal = 1e-3; /* square angstroms; sander's test for atoms in line */
    struct ga_vector near = ga_displacement(xyz, atoms[0], atoms[1]);
    struct ga_vector axis = ga_displacement(xyz, atoms[1], atoms[2]);
    struct ga_vector far = ga_displacement(xyz, atoms[2], atoms[3]);
    struct ga_vector near_normal = cross(near, axis);
    struct ga_vector far_normal = cross(axis, far);
    double near_size = sqrt(dot(near_normal, near_normal));
    double far_size = sqrt(dot(far_normal, far_normal));
    if (near_size < least_normal || far_size < least_normal || !isfinite(near_size * far_size))
        return false;
    double scale = 1 / (near_size * far_size);
    *cosine = dot(near_normal, far_normal) * scale;
    *sine = sqrt(dot(axis, axis)) * dot(near, far_normal) * scale;
    return true;
}

bool ga_dihedral_degrees(const double *xyz, const int atoms[4], double *degrees) {
    double cosine = 0;
    double sine = 0;
    if (!ga_dihedral_direction(xyz, atoms, &cosine, &sine))
        return false;
    *degrees = ga_atan2(sine, cosine) * GA_DEGREES_PER_RADIAN;
    return true;
}
