/* Vectors of doubles. The order of every sum is spelt out, so compilers may use SIMD and still
 * give the same bits. */
#ifndef GA_BASE_VECTORS_H
#define GA_BASE_VECTORS_H

#include "kernels/ops/op.h"

GA_OP double ga_dot(const double *a, const double *b, int count) {
    double sums[4] = {0, 0, 0, 0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

GA_OP void ga_add_multiple(double *restrict sum, double factor, const double *restrict x,
                           int count) {
    for (int i = 0; i < count; i++)
        sum[i] += factor * x[i];
}

#endif
