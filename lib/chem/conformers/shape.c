#include "lib/chem/conformers/shape.h"

#include <math.h>
#include <stddef.h>

double ga_point_distance(const double a[3], const double b[3]) {
    double x = a[0] - b[0];
    double y = a[1] - b[1];
    double z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* Of the matrix that sums a b^T over the atoms, each geometry taken about its first atom. It is
 * negative if it takes a reflection to lay one on the other, and is zero for flat geometries. */
static double covariance_determinant(const double *a, const double *b, size_t atoms, double *size) {
    double m[3][3] = {{0}};
    *size = 0;
    for (size_t atom = 0; atom < 3 * atoms; atom += 3) {
        for (size_t i = 0; i < 3; i++) {
            *size += (a[atom + i] - a[i]) * (a[atom + i] - a[i]);
            for (size_t j = 0; j < 3; j++)
                m[i][j] += (a[atom + i] - a[i]) * (b[atom + j] - b[j]);
        }
    }
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
           m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

bool ga_have_same_shape(const double *a, const double *b, int atoms, double tolerance) {
    for (size_t i = 0; i < 3 * (size_t)atoms; i += 3)
        for (size_t j = 0; j < i; j += 3)
            if (fabs(ga_point_distance(a + i, a + j) - ga_point_distance(b + i, b + j)) > tolerance)
                return false;
    /* A geometry that is flat within the tolerance is its own mirror image. */
    double size = 0;
    double determinant = covariance_determinant(a, b, (size_t)atoms, &size);
    return determinant >= -atoms * tolerance * tolerance * size * size;
}
