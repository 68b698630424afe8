// Sorts the keys that a team of threads holds in its registers, Held to a thread. Member m ends
// with ranks m * Held and up. Comparisons inside a thread are the cheapest, so each holds many. Two
// threads merge by shuffles, and more through shared memory. The loop over merges stays rolled,
// which keeps a kernel in the instruction cache and lets it serve teams of any size.
#ifndef GA_CUDA_WARP_SORT_CUH
#define GA_CUDA_WARP_SORT_CUH

#include "kernels/cuda/chunk.cuh"

namespace gapipe {

// Neighbouring threads of a warp.
struct SortTeam {
    int size; // a power of two
    int member;
};

__device__ __forceinline__ SortTeam sort_team(int size) {
    return {size, int(threadIdx.x) & (size - 1)};
}

__device__ __forceinline__ float keep(float own, float theirs, bool larger) {
    return larger ? fmaxf(own, theirs) : fminf(own, theirs);
}

__device__ __forceinline__ WideKey keep(WideKey own, WideKey theirs, bool larger) {
    return is_less(theirs, own) != larger ? theirs : own;
}

// Of two neighbours' sorted runs, the upper thread is left with the larger half.
template <class Key, int Held>
__device__ __forceinline__ void order_by_shuffles(Key (&x)[Held], bool upper) {
#pragma unroll
    for (int i = 0; i < Held / 2; i++) {
        const Key for_first = __shfl_xor_sync(whole_warp, x[Held - 1 - i], 1);
        const Key for_last = __shfl_xor_sync(whole_warp, x[i], 1);
        x[i] = keep(x[i], for_first, upper);
        x[Held - 1 - i] = keep(x[Held - 1 - i], for_last, upper);
    }
}

template <class Key, int Held>
__device__ __forceinline__ void order_through_memory(Key (&x)[Held], Bundle<Key> *chunk,
                                                     int lanes) {
    store_chunk(x, chunk);
    if (lanes == 4)
        order_across<4, true, Held>(chunk);
    else if (lanes == 8)
        order_across<8, true, Held>(chunk);
    else if (lanes == 16)
        order_across<16, true, Held>(chunk);
    else
        order_across<warp_size, true, Held>(chunk);
    load_chunk(x, chunk);
}

// Teams of more than two need `scratch`, a chunk of shared memory for this warp.
template <class Key, int Held>
__device__ __forceinline__ void sort_in_warp(Key (&x)[Held], SortTeam team, Bundle<Key> *scratch) {
    sort_in_thread<Keys::shuffled>(x);
#pragma unroll 1
    for (int lanes = 2; lanes <= team.size; lanes *= 2) {
        if (lanes == 2)
            order_by_shuffles(x, team.member % 2 == 1);
        else
            order_through_memory(x, scratch, lanes);
        sort_in_thread<Keys::bitonic>(x);
    }
}

} // namespace gapipe

#endif
