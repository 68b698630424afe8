/* Elementary functions, good to about 1e-6, that round the same way on every processor. */
#ifndef GA_OPS_ELEMENTARY_H
#define GA_OPS_ELEMENTARY_H

#include "kernels/ops/op.h"

#define GA_LN2 0.693147181F

GA_OP float ga_float_from_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

GA_OP uint32_t ga_bits_of_float(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* e^x for x <= 0. */
GA_OP float ga_exp(float x) {
    if (!(x > -80.0F))
        return 0;
    int halvings = (int)(0.5F - x / GA_LN2);
    float rest = fmaf((float)halvings, GA_LN2, x);
    float series = 1;
    for (int k = 7; k > 0; k--)
        series = fmaf(series, rest * (1.0F / (float)k), 1.0F);
    return series * ga_float_from_bits((uint32_t)(127 - halvings) << 23);
}

/* ln((1 + z) / (1 - z)) for |z| <= 0.2. */
GA_OP float ga_log_ratio(float z) {
    float series = 0;
    for (int k = 9; k > 0; k -= 2)
        series = fmaf(series, z * z, 2.0F / (float)k);
    return series * z;
}

/* ln(x) for a positive normal x. */
GA_OP float ga_log(float x) {
    uint32_t bits = ga_bits_of_float(x);
    int exponent = (int)(bits >> 23) - 127;
    float mantissa = ga_float_from_bits((bits & 0x7FFFFFU) | 0x3F800000U);
    if (mantissa > 1.41421356F) {
        mantissa *= 0.5F;
        exponent++;
    }
    return fmaf((float)exponent, GA_LN2, ga_log_ratio((mantissa - 1) / (mantissa + 1)));
}

/* ln(1 - p) for 0 <= p < 1, accurate for small p. */
GA_OP float ga_log_complement(float p) {
    return p < 0.25F ? -ga_log_ratio(p / (2 - p)) : ga_log(1 - p);
}

/* cos(x) for |x| <= pi / 2. */
GA_OP float ga_cos(float x) {
    float series = 1;
    for (int k = 12; k > 0; k -= 2)
        series = fmaf(series, x * x * (-1.0F / (float)(k * (k - 1))), 1.0F);
    return series;
}

#endif
