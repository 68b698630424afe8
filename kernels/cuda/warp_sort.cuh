// Sorts Held x Lanes keys that sit in the registers of Lanes neighbouring threads. Thread
// `part` ends with ranks part * Held and up. Comparisons inside a thread are half the price of
// those between threads, so each thread holds many.
#ifndef GA_CUDA_WARP_SORT_CUH
#define GA_CUDA_WARP_SORT_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

// A key is a residual alone, as an int, or a residual above the bits of its row's weight.
using WideKey = int64_t;

__device__ __forceinline__ void order(int &low, int &high) {
    const int least = min(low, high);
    high = max(low, high);
    low = least;
}

__device__ __forceinline__ void order(WideKey &low, WideKey &high) {
    const bool swapped = high < low;
    const WideKey least = swapped ? high : low;
    high = swapped ? low : high;
    low = least;
}

// Batcher's odd-even merge of x[First], x[First + Step], ... below First + Count.
template <int First, int Count, int Step, class Key, int Held>
__device__ __forceinline__ void merge_odd_even(Key (&x)[Held]) {
    if constexpr (2 * Step < Count) {
        merge_odd_even<First, Count, 2 * Step>(x);
        merge_odd_even<First + Step, Count, 2 * Step>(x);
#pragma unroll
        for (int i = Step; i + Step < Count; i += 2 * Step)
            order(x[First + i], x[First + i + Step]);
    } else {
        order(x[First], x[First + Step]);
    }
}

template <int First, int Count, class Key, int Held>
__device__ __forceinline__ void sort_in_thread(Key (&x)[Held]) {
    if constexpr (Count > 1) {
        sort_in_thread<First, Count / 2>(x);
        sort_in_thread<First + Count / 2, Count / 2>(x);
        merge_odd_even<First, Count, 1>(x);
    }
}

// Between two threads, the lower keeps the minimum and the upper the maximum. Choosing per element
// would take two instructions on the pipe that limits the sort. So the upper thread holds its
// values negated and both take a minimum; changes of sign are multiplications, which use an idle
// pipe.
template <int Held>
__device__ __forceinline__ void set_sign(int (&x)[Held], int &sign, bool negated) {
    const int wanted = negated ? -1 : 1;
    int factor = sign * wanted;
    asm("" : "+r"(factor)); // or the compiler turns the multiplications back into selections
#pragma unroll
    for (int i = 0; i < Held; i++)
        x[i] *= factor;
    sign = wanted;
}

__device__ __forceinline__ int keep(int own, int theirs, int /*sign*/) {
    return min(own, -theirs);
}

// Wide keys have no minimum instruction, so they are chosen per element and never negated.
template <int Held>
__device__ __forceinline__ void set_sign(WideKey (&/*x*/)[Held], int &sign, bool negated) {
    sign = negated ? -1 : 1;
}

__device__ __forceinline__ WideKey keep(WideKey own, WideKey theirs, int sign) {
    return (theirs < own) != (sign < 0) ? theirs : own;
}

// Sorts bitonic runs that span `lanes` threads. `sign` is as set_sign last left it.
template <class Key, int Held>
__device__ __forceinline__ void merge_bitonic(Key (&x)[Held], int part, int lanes, int sign = 1) {
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        set_sign(x, sign, (part & distance) != 0);
#pragma unroll
        for (int i = 0; i < Held; i++)
            x[i] = keep(x[i], __shfl_xor_sync(whole_warp, x[i], distance), sign);
    }
    set_sign(x, sign, false);
#pragma unroll
    for (int distance = Held / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int i = 0; i < Held; i++)
            if ((i & distance) == 0)
                order(x[i], x[i | distance]);
}

// No int may be INT_MIN. The loops over threads stay rolled, which keeps the kernel in the
// instruction cache.
template <int Lanes, class Key, int Held>
__device__ __forceinline__ void sort_in_warp(Key (&x)[Held], int part) {
    sort_in_thread<0, Held>(x);
#pragma unroll 1
    for (int half = 1; half < Lanes; half *= 2) {
        int sign = 1;
        set_sign(x, sign, (part & half) != 0);
#pragma unroll
        for (int i = 0; i < Held / 2; i++) {
            const Key against_first = __shfl_xor_sync(whole_warp, x[Held - 1 - i], 2 * half - 1);
            const Key against_last = __shfl_xor_sync(whole_warp, x[i], 2 * half - 1);
            x[i] = keep(x[i], against_first, sign);
            x[Held - 1 - i] = keep(x[Held - 1 - i], against_last, sign);
        }
        merge_bitonic(x, part, half, sign);
    }
}

} // namespace gapipe

#endif
