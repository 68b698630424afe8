#include "kernels/cpu/simd.h"

const struct ga_simd_kernels *ga_simd_find(enum ga_simd wanted) {
    bool any = wanted == GA_SIMD_AUTO;
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if ((any || wanted == GA_SIMD_AVX512) && avx2 && __builtin_cpu_supports("avx512f"))
        return &ga_simd_avx512;
    if ((any || wanted == GA_SIMD_AVX2) && avx2)
        return &ga_simd_avx2;
#endif
    return any || wanted == GA_SIMD_PORTABLE ? &ga_simd_portable : NULL;
}
