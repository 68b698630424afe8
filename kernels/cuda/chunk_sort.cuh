// The stages of a bitonic merge that span more rows than one warp holds. A whole block runs them.
#ifndef GA_CUDA_CHUNK_SORT_CUH
#define GA_CUDA_CHUNK_SORT_CUH

#include <limits>

#include "kernels/cuda/warp_sort.cuh"

namespace gapipe {

constexpr int most_held = 32;
constexpr int chunk_rows = most_held * warp_size;

// A chunk is stored register by register, which coalesces. Mirroring a chunk's addresses still
// mirrors its ranks, because both complement every bit.
template <class Key>
__device__ __forceinline__ void store_chunk(const Key (&x)[most_held], Key *chunk, int part) {
#pragma unroll
    for (int i = 0; i < most_held; i++)
        chunk[i * warp_size + part] = x[i];
}

template <class Key>
__device__ __forceinline__ void load_chunk(Key (&x)[most_held], const Key *chunk, int part) {
#pragma unroll
    for (int i = 0; i < most_held; i++)
        x[i] = chunk[i * warp_size + part];
}

// As many keys as one instruction loads.
template <class Key>
struct alignas(16) Bundle {
    static constexpr int size = 16 / sizeof(Key);
    static constexpr Key padding = std::numeric_limits<Key>::max();
    Key keys[size];
};

// Rows past `count` would be padding, which no comparator moves.
template <class Key>
__device__ __forceinline__ Bundle<Key> load_bundle(const Key *rows, int row, int count) {
    Bundle<Key> bundle;
#pragma unroll
    for (Key &key : bundle.keys)
        key = Bundle<Key>::padding;
    if (row < count)
        bundle = *reinterpret_cast<const Bundle<Key> *>(rows + row);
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
        for (int k = 0; k < Radix; k++)
            if ((k & distance) == 0)
                order(key(k), key(k ^ (Mirrored && distance == Radix / 2 ? Radix - 1 : distance)));
}

// The first log2(Radix) stages of merging each run of `span` rows, in one pass over memory.
template <int Radix, bool Mirrored, class Key>
__device__ __forceinline__ void merge_pass(Key *rows, int count, int span) {
    constexpr int size = Bundle<Key>::size;
    const int stride = span / Radix;
    __syncthreads();
    for (int item = size * int(threadIdx.x);; item += size * int(blockDim.x)) {
        const int run = (item & -stride) * Radix;
        if (count - run <= (Mirrored ? span / 2 : stride)) // the rest is in order already
            break;
        const int low = run + (item & (stride - 1));
        const int high = Mirrored ? low ^ (stride - size) : low;
        const auto row = [=](int k) { return (k < Radix / 2 ? low : high) + k * stride; };
        Bundle<Key> bundles[Radix];
#pragma unroll
        for (int k = 0; k < Radix; k++)
            bundles[k] = load_bundle(rows, row(k), count);
#pragma unroll
        for (int place = 0; place < size; place++)
            order_bundles<Mirrored>(bundles, place);
#pragma unroll
        for (int k = 0; k < Radix; k++)
            if (row(k) < count)
                *reinterpret_cast<Bundle<Key> *>(rows + row(k)) = bundles[k];
    }
}

// Merges sorted halves of each run of `span` rows, until only each chunk's own order is missing.
// Memory traffic limits this, so a pass takes up to three stages.
template <class Key>
__device__ __forceinline__ void order_chunks(Key *rows, int count, int span) {
    const int stages = __ffs(span / chunk_rows) - 1;
    const int radix = 2 << (stages - 1) % 3;
    if (radix == 2)
        merge_pass<2, true>(rows, count, span);
    else if (radix == 4)
        merge_pass<4, true>(rows, count, span);
    else
        merge_pass<8, true>(rows, count, span);
    for (span /= radix; span > chunk_rows; span /= 8)
        merge_pass<8, false>(rows, count, span);
    __syncthreads();
}

} // namespace gapipe

#endif
