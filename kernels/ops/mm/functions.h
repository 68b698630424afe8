/* Vectors in space and elementary functions of reals. The functions are good to about 2e-7, and use
 * nothing but exactly rounded sums and products, which are quick on every processor. */
#ifndef GA_OPS_MM_FUNCTIONS_H
#define GA_OPS_MM_FUNCTIONS_H

#include "kernels/ops/mm/team.h"

#define GA_PI_F 3.14159265F

struct ga_vec {
    ga_real x, y, z;
};

GA_MM_OP struct ga_vec ga_vec_of(ga_real x, ga_real y, ga_real z) {
    struct ga_vec v = {x, y, z};
    return v;
}

GA_MM_OP struct ga_vec ga_zero_vec(void) {
    return ga_vec_of(GA_REAL(0.0F), GA_REAL(0.0F), GA_REAL(0.0F));
}

GA_MM_OP struct ga_vec ga_minus(struct ga_vec a, struct ga_vec b) {
    return ga_vec_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

GA_MM_OP struct ga_vec ga_opposite(struct ga_vec a) {
    return ga_vec_of(-a.x, -a.y, -a.z);
}

GA_MM_OP struct ga_vec ga_times(ga_real s, struct ga_vec a) {
    return ga_vec_of(s * a.x, s * a.y, s * a.z);
}

/* s a + b */
GA_MM_OP struct ga_vec ga_times_plus(ga_real s, struct ga_vec a, struct ga_vec b) {
    return ga_vec_of(ga_fused(s, a.x, b.x), ga_fused(s, a.y, b.y), ga_fused(s, a.z, b.z));
}

/* a . b + c */
GA_MM_OP ga_real ga_dot_plus(struct ga_vec a, struct ga_vec b, ga_real c) {
    return ga_fused(a.z, b.z, ga_fused(a.y, b.y, ga_fused(a.x, b.x, c)));
}

GA_MM_OP ga_real ga_inner(struct ga_vec a, struct ga_vec b) {
    return ga_fused(a.z, b.z, ga_fused(a.y, b.y, a.x * b.x));
}

GA_MM_OP struct ga_vec ga_vec_cross(struct ga_vec a, struct ga_vec b) {
    return ga_vec_of(ga_fused(a.y, b.z, -(a.z * b.y)), ga_fused(a.z, b.x, -(a.x * b.z)),
                     ga_fused(a.x, b.y, -(a.y * b.x)));
}

GA_MM_OP struct ga_vec ga_choose_vec(ga_mask mask, struct ga_vec yes, struct ga_vec no) {
    return ga_vec_of(ga_choose(mask, yes.x, no.x), ga_choose(mask, yes.y, no.y),
                     ga_choose(mask, yes.z, no.z));
}

GA_MM_OP ga_real ga_magnitude(ga_real x) {
    return GA_FROM_BITS(GA_BITS_OF(x) & INT32_MAX);
}

GA_MM_OP ga_mask ga_is_finite(ga_real x) {
    return ga_magnitude(x) < INFINITY;
}

/* 1 / sqrt(x) for x > 0: a guess from halving the exponent, a minimax step to 7e-4, and one of
 * third order. */
GA_MM_OP ga_real ga_inverse_root(ga_real x) {
    ga_real y = GA_FROM_BITS(0x5F200000 - GA_HALVED_BITS(x));
    y *= GA_FMA(x * y * y, -0.703951997F, 1.68191390F);
    ga_real miss = GA_FMA(-(x * y), y, 1.0F);
    return ga_fused(y * miss, GA_FMA(miss, 0.375F, 0.5F), y);
}

/* The polynomials below are Chebyshev fits. */

/* From 0 to pi, given its cosine and its sine, which is not negative. */
GA_MM_OP ga_real ga_angle_of(ga_real cosine, ga_real sine) {
    ga_mask steep = ga_magnitude(cosine) < sine;
    ga_real t = ga_choose(steep, cosine, sine);
    ga_real tt = t * t;
    ga_real sum = GA_FMA(tt, 0.0860780477F, -0.0502475965F);
    sum = GA_FMA(GA_FMA(GA_FMA(sum, tt, 0.0493356092F), tt, 0.0251785589F), tt, 0.0451068385F);
    sum = GA_FMA(GA_FMA(sum, tt, 0.0749847572F), tt, 0.166666747F);
    ga_real arcsine = ga_fused(sum * tt, t, t);
    return ga_choose(steep, GA_PI_F / 2 - arcsine,
                     ga_choose(cosine < 0, GA_PI_F - arcsine, arcsine));
}

/* Adding this leaves the nearest whole number in the lowest bits. */
#define GA_ROUNDER 12582912.0F

/* e^x for x < 1, but at least 2^-60, so that no product of it is subnormal. */
GA_MM_OP ga_real ga_exponential(ga_real x) {
    ga_real power = ga_larger(x * 1.44269504F, GA_REAL(-60.0F));
    ga_real rounded = power + GA_ROUNDER;
    ga_real t = power - (rounded - GA_ROUNDER);
    ga_real sum = GA_FMA(GA_FMA(t, 0.000154614475F, 0.00133908674F), t, 0.00961805667F);
    sum = GA_FMA(GA_FMA(GA_FMA(sum, t, 0.055503571F), t, 0.240226509F), t, 0.693147188F);
    return GA_FMA(sum, t, 1.0F) * GA_FROM_BITS(((GA_BITS_OF(rounded) + 127) & 255) << 23);
}

/* ln(x) for x > 0, from a mantissa between 2/3 and 4/3. */
GA_MM_OP ga_real ga_logarithm(ga_real x) {
    ga_whole shifted = (GA_BITS_OF(x) & INT32_MAX) - 0x3F2AAAAB;
    ga_real t = GA_FROM_BITS((shifted & 0x7FFFFF) + 0x3F2AAAAB) - 1.0F;
    ga_real sum = GA_FMA(GA_FMA(t, 0.137565388F, -0.15049429F), t, 0.140542183F);
    sum = GA_FMA(GA_FMA(GA_FMA(sum, t, -0.164815794F), t, 0.200073221F), t, -0.250042057F);
    sum = GA_FMA(GA_FMA(sum, t, 0.333332714F), t, -0.499999852F);
    return GA_FMA(GA_FROM_WHOLE(shifted >> 23), 0.693147181F, ga_fused(sum * t, t, t));
}

#endif
