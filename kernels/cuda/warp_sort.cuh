// Sorts Held x Lanes integers that sit in the registers of Lanes neighbouring threads. Thread
// `part` ends with ranks part * Held and up. Comparisons inside a thread are half the price of
// those between threads, so each thread holds many.
#ifndef GA_CUDA_WARP_SORT_CUH
#define GA_CUDA_WARP_SORT_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

__device__ __forceinline__ void order(int &low, int &high) {
    const int least = min(low, high);
    high = max(low, high);
    low = least;
}

// Batcher's odd-even merge of x[First], x[First + Step], ... below First + Count.
template <int First, int Count, int Step, int Held>
__device__ __forceinline__ void merge_odd_even(int (&x)[Held]) {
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

template <int First, int Count, int Held>
__device__ __forceinline__ void sort_in_thread(int (&x)[Held]) {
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

// Sorts bitonic runs that span `lanes` threads. This thread's values come multiplied by `sign`.
template <int Held>
__device__ __forceinline__ void merge_bitonic(int (&x)[Held], int part, int lanes, int sign = 1) {
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        set_sign(x, sign, (part & distance) != 0);
#pragma unroll
        for (int i = 0; i < Held; i++)
            x[i] = min(x[i], -__shfl_xor_sync(whole_warp, x[i], distance));
    }
    set_sign(x, sign, false);
#pragma unroll
    for (int distance = Held / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int i = 0; i < Held; i++)
            if ((i & distance) == 0)
                order(x[i], x[i | distance]);
}

// No value may be INT_MIN. The loops over threads stay rolled, which keeps the kernel in the
// instruction cache.
template <int Lanes, int Held>
__device__ __forceinline__ void sort_in_warp(int (&x)[Held], int part) {
    sort_in_thread<0, Held>(x);
#pragma unroll 1
    for (int half = 1; half < Lanes; half *= 2) {
        int sign = 1;
        set_sign(x, sign, (part & half) != 0);
#pragma unroll
        for (int i = 0; i < Held / 2; i++) {
            const int against_first = __shfl_xor_sync(whole_warp, x[Held - 1 - i], 2 * half - 1);
            const int against_last = __shfl_xor_sync(whole_warp, x[i], 2 * half - 1);
            x[i] = min(x[i], -against_first);
            x[Held - 1 - i] = min(x[Held - 1 - i], -against_last);
        }
        merge_bitonic(x, part, half, sign);
    }
}

} // namespace gapipe

#endif
