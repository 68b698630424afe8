// What all kernels share. Failures are thrown, and caught before they reach C.
#ifndef GA_CUDA_DEVICE_CUH
#define GA_CUDA_DEVICE_CUH

#include <cstdio>

#include "kernels/backend.h"
#include "kernels/cuda/memory.cuh"

namespace gapipe {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFFU;

// For what C calls: false, with the cause in `fault`, if the work throws.
template <class Work>
bool attempt(char *fault, Work work) {
    try {
        work();
        return true;
    } catch (const std::exception &failure) {
        snprintf(fault, GA_FAULT_SIZE, "%s", failure.what());
        return false;
    }
}

// Real genomes and their costs, island after island.
struct Brood {
    float *genes;
    int64_t *costs;
};

inline unsigned blocks_for(size_t threads, int block_size) {
    return static_cast<unsigned>((threads + size_t(block_size) - 1) / size_t(block_size));
}

__device__ inline size_t thread_number() {
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline int lane_in_warp() {
    return int(threadIdx.x % warp_size);
}

__device__ inline int warp_in_block() {
    return int(threadIdx.x / warp_size);
}

// Splits a launch into teams of `size` neighbouring threads; size is a power of two up to 32.
struct Teammate {
    int team;
    int member;
};

// Every member repeats some of the work, so each should have a few genes to show for it.
inline int genome_team_size(const ga_shard &shard) {

    return ga_min(warp_size, ga_power_of_two(ga_divide_up(shard.genes, 4)));
}

inline int row_team_size(const ga_shard &shard) {
    return ga_min(warp_size, ga_power_of_two(ga_divide_up(shard.words, 4)));
}

__device__ inline Teammate join_team(int size) {
    return {int(thread_number() >> (__ffs(size) - 1)), int(threadIdx.x) & (size - 1)};
}

__device__ inline void copy_individual(ga_rows from, int source, ga_rows to, int target, int words,
                                       ga_team team) {
    const uint32_t *__restrict__ row = from.words + ga_row(source, words);
    uint32_t *__restrict__ copy = to.words + ga_row(target, words);
#pragma unroll 4
    for (int w = team.member; w < words; w += team.size)
        copy[w] = row[w];
    if (team.member == 0)
        to.costs[target] = from.costs[source];
}

} // namespace gapipe

#endif
