/* Vectors of the width that this translation unit is compiled for. */
#ifndef GA_CPU_VECTOR_H
#define GA_CPU_VECTOR_H

#include "kernels/ops/op.h"

#if defined(GA_FOR_AVX512)
#include <immintrin.h>
#define GA_LANES 16
#define GA_INTRINSIC(name) _mm512_##name
typedef __m512i ga_intrinsic_ints;
#elif defined(GA_FOR_AVX2)
#include <immintrin.h>
#define GA_LANES 8
#define GA_INTRINSIC(name) _mm256_##name
typedef __m256i ga_intrinsic_ints;
#else
#define GA_LANES 4
#endif

/* Arrays of vectors stay in registers only when every loop over them is unrolled. */
#define GA_UNROLL _Pragma("GCC unroll 16")

typedef float ga_floats __attribute__((vector_size(4 * GA_LANES), may_alias));
typedef int32_t ga_ints __attribute__((vector_size(4 * GA_LANES), may_alias));
typedef uint64_t ga_longs __attribute__((vector_size(4 * GA_LANES), may_alias));
typedef double ga_doubles __attribute__((vector_size(4 * GA_LANES), may_alias));

/* What a vector holds while it is sorted. Wide keys take two lanes each, and are compared as
 * doubles, for which every instruction set has a minimum and a maximum. */
enum ga_keys { GA_NARROW_KEYS, GA_WIDE_KEYS };

#ifdef GA_INTRINSIC

GA_OP ga_floats ga_splat(float value) {
    return GA_INTRINSIC(set1_ps)(value);
}

GA_OP ga_floats ga_fused(ga_floats a, ga_floats b, ga_floats c) {
    return GA_INTRINSIC(fmadd_ps)(a, b, c);
}

GA_OP ga_ints ga_nearest(ga_floats x) {
    return (ga_ints)GA_INTRINSIC(cvtps_epi32)(x);
}

GA_OP void ga_order(ga_ints *low, ga_ints *high, enum ga_keys keys) {
    ga_intrinsic_ints a = (ga_intrinsic_ints)*low;
    ga_intrinsic_ints b = (ga_intrinsic_ints)*high;
    if (keys == GA_WIDE_KEYS) {
        *low = (ga_ints)GA_INTRINSIC(min_pd)((ga_doubles)a, (ga_doubles)b);
        *high = (ga_ints)GA_INTRINSIC(max_pd)((ga_doubles)a, (ga_doubles)b);
    } else {
        *low = (ga_ints)GA_INTRINSIC(min_epi32)(a, b);
        *high = (ga_ints)GA_INTRINSIC(max_epi32)(a, b);
    }
}

#else

GA_OP ga_floats ga_splat(float value) {
    return (ga_floats){value, value, value, value};
}

GA_OP ga_floats ga_fused(ga_floats a, ga_floats b, ga_floats c) {
    for (int lane = 0; lane < GA_LANES; lane++)
        c[lane] = fmaf(a[lane], b[lane], c[lane]);
    return c;
}

GA_OP ga_ints ga_nearest(ga_floats x) {
    ga_ints rounded = {0};
    for (int lane = 0; lane < GA_LANES; lane++)
        rounded[lane] = (int32_t)llrintf(x[lane]);
    return rounded;
}

GA_OP void ga_order(ga_ints *low, ga_ints *high, enum ga_keys keys) {
    ga_ints swap = *low ^ *high;
    if (keys == GA_WIDE_KEYS)
        swap &= (ga_ints)((ga_doubles)*low > (ga_doubles)*high);
    else
        swap &= *low > *high;
    *low ^= swap;
    *high ^= swap;
}

#endif

#endif
