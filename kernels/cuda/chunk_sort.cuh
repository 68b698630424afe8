// The stages of a bitonic merge that compare one chunk with another. A whole block runs them.
#ifndef GA_CUDA_CHUNK_SORT_CUH
#define GA_CUDA_CHUNK_SORT_CUH

#include "kernels/cuda/chunk.cuh"

namespace gapipe {

template <class Key>
struct Chunks {
    Bundle<Key> *bundles;
    int count;
    int length; // of each, in bundles

    __device__ Bundle<Key> *at(int chunk) const {
        return bundles + chunk * length; // NOLINT(bugprone-implicit-widening-*): 32 bits are faster
    }

    __device__ Chunks part(int first, int most) const {
        return {at(first), min(most, count - first), length};
    }
};

template <class Key>
__device__ __forceinline__ void copy_chunks(Chunks<Key> from, Bundle<Key> *to) {
    __syncthreads();
#pragma unroll 8
    for (int i = int(threadIdx.x); i < from.count * from.length; i += int(blockDim.x))
        to[i] = from.bundles[i];
    __syncthreads();
}

// Chunks past the last would be padding, which no comparator moves.
template <class Key>
__device__ __forceinline__ Bundle<Key> load_bundle(Chunks<Key> chunks, int chunk, int index) {
    Bundle<Key> bundle;
#pragma unroll
    for (Key &key : bundle.keys)
        key = greatest_key<Key>;
    if (chunk < chunks.count)
        bundle = chunks.at(chunk)[index];
    return bundle;
}

// Merges one key from each bundle. If Mirrored, the two halves ascend, and the upper one's bundles
// are read backwards; otherwise the keys are bitonic.
template <bool Mirrored, class Key, int Radix>
__device__ __forceinline__ void order_bundles(Bundle<Key> (&bundles)[Radix], int place) {
    const auto key = [&](int k) -> Key & {
        return bundles[k].keys[Mirrored && k >= Radix / 2 ? Bundle<Key>::size - 1 - place : place];
    };
#pragma unroll
    for (int distance = Radix / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int k = 0; k < Radix; k++) {
            const int other = k ^ (Mirrored && distance == Radix / 2 ? Radix - 1 : distance);
            if ((k & distance) == 0 && place % 2 == 0)
                order<true>(key(k), key(other));
            else if ((k & distance) == 0)
                order<false>(key(k), key(other));
        }
}

// The first log2(Radix) stages of merging each run of `span` chunks, in one pass over memory.
template <int Radix, bool Mirrored, class Key>
__device__ __forceinline__ void merge_pass(Chunks<Key> chunks, int span) {
    const int stride = span / Radix;
    __syncthreads();
    for (unsigned item = threadIdx.x;; item += blockDim.x) {
        const int group = int(item / unsigned(chunks.length));
        const int index = int(item % unsigned(chunks.length));
        const int run = (group & -stride) * Radix;
        if (chunks.count - run <= (Mirrored ? span / 2 : stride)) // the rest is in order already
            break;
        const int low = run + (group & (stride - 1));
        const auto is_mirrored = [](int k) { return Mirrored && k >= Radix / 2; };
        const auto chunk = [=](int k) {
            return (is_mirrored(k) ? low ^ (stride - 1) : low) + k * stride;
        };
        const auto place = [=](int k) {
            return is_mirrored(k) ? chunks.length - 1 - index : index;
        };
        Bundle<Key> bundles[Radix];
#pragma unroll
        for (int k = 0; k < Radix; k++)
            bundles[k] = load_bundle(chunks, chunk(k), place(k));
#pragma unroll
        for (int key = 0; key < Bundle<Key>::size; key++)
            order_bundles<Mirrored>(bundles, key);
#pragma unroll
        for (int k = 0; k < Radix; k++)
            if (chunk(k) < chunks.count)
                chunks.at(chunk(k))[place(k)] = bundles[k];
    }
}

// Splits each run of `span` chunks into bitonic runs of `goal`, in order among themselves. The run
// is two sorted halves if `mirrored`, and bitonic if not. A pass takes up to three stages.
template <class Key>
__device__ __forceinline__ void order_chunks(Chunks<Key> chunks, int span, int goal,
                                             bool mirrored) {
    if (mirrored) {
        const int radix = 2 << (__ffs(span / goal) - 2) % 3;
        if (radix == 2)
            merge_pass<2, true>(chunks, span);
        else if (radix == 4)
            merge_pass<4, true>(chunks, span);
        else
            merge_pass<8, true>(chunks, span);
        span /= radix;
    }
    for (; span >= 8 * goal; span /= 8)
        merge_pass<8, false>(chunks, span);
    for (; span > goal; span /= 2)
        merge_pass<2, false>(chunks, span);
    __syncthreads();
}

} // namespace gapipe

#endif
