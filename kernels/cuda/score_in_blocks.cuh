// The score kernel (see ops/dispersion.h) for datasets too large for a warp. A block scores one
// genome at a time. Its warps sort chunks in their registers and merge them through shared memory.
// If that holds only a tile of the chunks, sorted tiles are spilled to global memory and merged
// there.
#ifndef GA_CUDA_SCORE_IN_BLOCKS_CUH
#define GA_CUDA_SCORE_IN_BLOCKS_CUH

#include "kernels/cuda/chunk_sort.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/residuals.cuh"

namespace gapipe {

constexpr int most_block_warps = 16;
constexpr int most_block_threads = most_block_warps * warp_size;
constexpr size_t block_kernel_own_bytes = 1024; // covers its static shared memory

__device__ __forceinline__ int warps_in_block() {
    return int(blockDim.x) / warp_size;
}

template <int Held, class Key>
__device__ __forceinline__ void fill_tile(const DeviceSet &set, const float *genome,
                                          int first_chunk, Chunks<Key> tile) {
    const SortTeam warp = sort_team(warp_size);
    const float *const genomes[1] = {genome};
    const int slots = (set.columns + 1 + int(is_wide<Key>)) * warp_size;
    for (int chunk = warp_in_block(); chunk < tile.count; chunk += warps_in_block()) {
        Key x[1][Held];
        find_keys<false>(set, unsigned((first_chunk + chunk) * slots + warp.member), warp, genomes,
                         x);
        sort_in_warp(x[0], warp, tile.at(chunk));
        store_chunk(x[0], tile.at(chunk));
    }
}

// Sorts each run of `span` chunks: two sorted halves if `mirrored`, and bitonic if not.
template <int Held, class Key>
__device__ __forceinline__ void merge_tile(Chunks<Key> tile, int span, bool mirrored) {
    order_chunks(tile, span, 1, mirrored);
    for (int chunk = warp_in_block(); chunk < tile.count; chunk += warps_in_block()) {
        if (mirrored && tile.count - (chunk & -span) <= span / 2) // a run with no second half
            break;
        order_across<warp_size, false, Held>(tile.at(chunk));
        Key x[Held];
        load_chunk(x, tile.at(chunk));
        sort_in_thread<Keys::bitonic>(x);
        store_chunk(x, tile.at(chunk));
    }
}

// Leaves the sorted keys in `all`, which is `shared` unless they spill. Each pass doubles the
// length of the sorted runs, and one loop serves all so that merge_tile is compiled once.
template <int Held, class Key>
__device__ __forceinline__ void sort_in_block(const DeviceSet &set, const float *genome,
                                              Chunks<Key> all, Bundle<Key> *shared,
                                              int tile_chunks) {
    const bool spills = all.count > tile_chunks;
    for (int span = tile_chunks; span == tile_chunks || span / 2 < all.count; span *= 2) {
        const bool fresh = span == tile_chunks;
        if (!fresh)
            order_chunks(all, span, tile_chunks, true);
        for (int first = 0; first < all.count; first += tile_chunks) {
            const Chunks<Key> home = all.part(first, tile_chunks);
            const Chunks<Key> tile{shared, home.count, all.length};
            if (fresh)
                fill_tile<Held>(set, genome, first, tile);
            else if (all.count - (first & -span) > span / 2)
                copy_chunks(home, shared);
            else
                break;
            const int whole = ga_power_of_two(tile.count);
            for (int run = fresh ? 2 : whole; run <= whole; run *= 2)
                merge_tile<Held>(tile, run, fresh);
            if (spills)
                copy_chunks(tile, home.bundles);
        }
    }
}

// This thread's share of the pair sum, from the chunks that its warp stored.
template <int Held>
__device__ __forceinline__ uint64_t weigh_chunks(const DeviceSet &set, Chunks<float> sorted) {
    uint64_t sum = 0;
    for (int chunk = warp_in_block(); chunk < sorted.count; chunk += warps_in_block()) {
        float x[Held];
        load_chunk(x, sorted.at(chunk));
        sum += weigh_by_rank(x, (chunk * warp_size + lane_in_warp()) * Held, set.rows);
    }
    return sum;
}

// The warps go in step, because each needs the weight of the chunks before its own.
template <int Held>
__device__ __forceinline__ uint64_t weigh_chunks(const DeviceSet &set, Chunks<WideKey> sorted) {
    __shared__ double chunk_weights[most_block_warps];
    const SortTeam warp = sort_team(warp_size);
    double earlier = 0;
    uint64_t sum = 0;
    for (int first = 0; first < sorted.count; first += warps_in_block()) {
        WideKey x[Held] = {};
        if (first + warp_in_block() < sorted.count)
            load_chunk(x, sorted.at(first + warp_in_block()));
        double so_far = weight_so_far(x, warp);
        __syncthreads();
        if (warp.member == warp_size - 1)
            chunk_weights[warp_in_block()] = so_far;
        __syncthreads();
        for (int other = 0; other < warps_in_block(); other++) {
            so_far += other == warp_in_block() ? earlier : 0;
            earlier += chunk_weights[other];
        }
        sum += weigh_by_balance(x, so_far, set.total_weight);
    }
    return sum;
}

template <class Key, int Held>
__global__ void __launch_bounds__(most_block_threads) score_in_blocks(ScoreBatch batch) {

    __shared__ uint64_t warp_sums[most_block_warps];
    constexpr int length = chunk_bundles(Held, sizeof(Key));
    Bundle<Key> *shared = shared_bundles<Key>();
    auto *spill = static_cast<Bundle<Key> *>(batch.spill);
    const size_t jobs = ga_row(batch.set_count, batch.genome_count);
    const SortTeam warp = sort_team(warp_size);

    await_earlier_kernels();
    for (size_t job = blockIdx.x; job < jobs; job += gridDim.x) {
        const DeviceSet set = batch.sets[job / size_t(batch.genome_count)];
        const int genome = int(job % size_t(batch.genome_count));
        const Chunks<Key> all{set.chunks > batch.tile_chunks
                                  ? spill + ga_row(int(blockIdx.x), batch.spill_chunks * length)
                                  : shared,
                              set.chunks, length};
        sort_in_block<Held>(set, batch.genomes + ga_row(genome, batch.genes), all, shared,
                            batch.tile_chunks);
        uint64_t sum = sum_over_team(weigh_chunks<Held>(set, all), warp);
        if (warp.member == 0)
            warp_sums[warp_in_block()] = sum;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int other = 1; other < warps_in_block(); other++)
                sum += warp_sums[other];
            add_cost<Key>(set, set.chunks * warp_size * Held, sum, batch.costs + genome);
        }
    }
}

} // namespace gapipe

#endif
