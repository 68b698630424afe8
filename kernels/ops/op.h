/* Everything under ops/ compiles as C11 and as CUDA and gives the same bits in both: no libm
 * beyond the correctly rounded fmaf, sqrt and llrint, and no contraction (see CMakeLists.txt). */
#ifndef GA_OPS_OP_H
#define GA_OPS_OP_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Names the arithmetic. Raise it with any change that alters a population's bytes. */
enum { GA_NUMERICS = 1 };

#ifdef __CUDACC__
#define GA_OP static __host__ __device__ __forceinline__
#else
#define GA_OP static inline __attribute__((always_inline, unused))
#endif

GA_OP int ga_min(int a, int b) {
    return a < b ? a : b;
}

GA_OP int ga_max(int a, int b) {
    return a > b ? a : b;
}

GA_OP int ga_divide_up(int count, int group) {
    return (count + group - 1) / group;
}

/* The smallest power of two that is at least `count`. */
GA_OP int ga_power_of_two(int count) {
    int power = 1;
    while (power < count)
        power *= 2;
    return power;
}

/* Where a row of a row-major array starts. Products can pass 2^31. */
GA_OP size_t ga_row(int row, int width) {
    return (size_t)row * (size_t)width;
}

#endif
