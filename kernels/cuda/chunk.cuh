// A chunk is the keys of one warp, Held from each thread, when they are kept in memory.
#ifndef GA_CUDA_CHUNK_CUH
#define GA_CUDA_CHUNK_CUH

#include "kernels/cuda/networks.cuh"

namespace gapipe {

// As many keys as one instruction loads.
template <class Key>
struct alignas(16) Bundle {
    static constexpr int size = 16 / sizeof(Key);
    Key keys[size];
};

// A chunk is stored in shelves, each of one bundle from every thread. A spare bundle between
// shelves lets it be read across them without bank conflicts. Reversing a chunk's addresses still
// reverses its ranks.
constexpr int shelf = warp_size + 1;

__host__ __device__ constexpr int chunk_bundles(int held, size_t key_bytes) {
    return held * int(key_bytes) / 16 * shelf - 1;
}

template <class Key>
__device__ __forceinline__ Bundle<Key> *shared_bundles() {
    extern __shared__ float4 shared_memory[];
    return reinterpret_cast<Bundle<Key> *>(shared_memory);
}

template <class Key, int Held>
__device__ __forceinline__ void store_chunk(const Key (&x)[Held], Bundle<Key> *chunk) {
    constexpr int size = Bundle<Key>::size;
#pragma unroll
    for (int i = 0; i < Held / size; i++) {
        Bundle<Key> bundle;
#pragma unroll
        for (int place = 0; place < size; place++)
            bundle.keys[place] = x[i * size + place];
        chunk[i * shelf + lane_in_warp()] = bundle;
    }
}

template <class Key, int Held>
__device__ __forceinline__ void load_chunk(Key (&x)[Held], const Bundle<Key> *chunk) {
    constexpr int size = Bundle<Key>::size;
#pragma unroll
    for (int i = 0; i < Held / size; i++) {
        const Bundle<Key> bundle = chunk[i * shelf + lane_in_warp()];
#pragma unroll
        for (int place = 0; place < size; place++)
            x[i * size + place] = bundle.keys[place];
    }
}

// Merges the keys that Lanes threads, from `first_thread` on, hold at one position.
template <int Lanes, bool Mirrored, int Held, class Key>
__device__ __forceinline__ void order_position(Bundle<Key> *chunk, unsigned position,
                                               int first_thread) {
    constexpr int size = Bundle<Key>::size;
    const auto key_at = [=](unsigned at) {
        const unsigned bundle = at / size * shelf;
        return &chunk[bundle].keys[at % size] + ga_row(first_thread, size);
    };
    Key *const halves[2] = {key_at(position), key_at(Mirrored ? Held - 1 - position : position)};
    Key run[Lanes];
#pragma unroll
    for (int i = 0; i < Lanes; i++)
        run[i] = halves[2 * i / Lanes][ga_row(i, size)];
    sort_in_thread<Mirrored ? Keys::sorted_halves : Keys::bitonic>(run);
#pragma unroll
    for (int i = 0; i < Lanes; i++)
        halves[2 * i / Lanes][ga_row(i, size)] = run[i];
}

// The stages of a merge that compare different threads' keys, for each run of Lanes threads. A run
// is two sorted halves if Mirrored, and bitonic if not. Each thread takes one position of every
// thread's keys, so that it can run those stages alone.
template <int Lanes, bool Mirrored, int Held, class Key>
__device__ __forceinline__ void order_across(Bundle<Key> *chunk) {
    const int lane = lane_in_warp();
    __syncwarp();
    if (lane < Held) {
#pragma unroll
        for (int first = 0; first < warp_size; first += Lanes)
            order_position<Lanes, Mirrored, Held>(chunk, unsigned(lane), first);
    }
    if constexpr (Held > warp_size) { // the threads share out the runs of the positions left over
        constexpr int left = Held - warp_size;
        for (int first = lane / left * Lanes; first < warp_size; first += warp_size / left * Lanes)
            order_position<Lanes, Mirrored, Held>(chunk, unsigned(warp_size + lane % left), first);
    }
    __syncwarp();
}

} // namespace gapipe

#endif
