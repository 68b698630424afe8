/* Trigonometry that, unlike libm's, gives the same bits with every C library and processor. */
#ifndef GA_BASE_TRIGONOMETRY_H
#define GA_BASE_TRIGONOMETRY_H

#define GA_PI 3.141592653589793
#define GA_DEGREES_PER_RADIAN 57.29577951308232

double ga_cos_degrees(double degrees);
double ga_sin_degrees(double degrees);

/* The angle of the point (x, y) in radians, from -pi to pi, with a relative error below
 * 2^-51. Both arguments are finite, and the sign of a zero is ignored. 0 at the origin. */
double ga_atan2(double y, double x);

#endif
