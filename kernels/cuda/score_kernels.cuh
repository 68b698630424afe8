// The score kernels (see ops/dispersion.h): one for datasets that fit a warp's registers, one for
// datasets of any size. Both add to the costs that they find.
#ifndef GA_CUDA_SCORE_KERNELS_CUH
#define GA_CUDA_SCORE_KERNELS_CUH

#include "kernels/cuda/chunk_sort.cuh"
#include "kernels/cuda/pair_sums.cuh"

namespace gapipe {

constexpr int warp_kernel_threads = 128;
constexpr int block_kernel_threads = 256;

struct ScoreBatch {
    const DeviceSet *sets;
    const float *genomes;
    int64_t *costs;
    int genome_count;
    int genes;
};

template <int Lanes, int Together, int Quads>
__device__ __forceinline__ void add_column(const float4 *cells, const float (&fetched)[Together],
                                           int holder, float4 (&residual)[Together][Quads]) {
    float gene[Together];
#pragma unroll
    for (int k = 0; k < Together; k++)
        gene[k] = Lanes == 1 ? fetched[k] : __shfl_sync(whole_warp, fetched[k], holder, Lanes);
#pragma unroll
    for (int q = 0; q < Quads; q++) {
        const float4 cell = __ldg(cells + ga_row(q, Lanes));
#pragma unroll
        for (int k = 0; k < Together; k++) {
            float4 &r = residual[k][q];
            r = make_float4(fmaf(gene[k], cell.x, r.x), fmaf(gene[k], cell.y, r.y),
                            fmaf(gene[k], cell.z, r.z), fmaf(gene[k], cell.w, r.w));
        }
    }
}

// One chunk's residuals for `Together` genomes, which share each load from the table. The table
// comes through the L1 cache, which is as fast as shared memory and needs no staging.
template <int Lanes, int Together, int Held>
__device__ __forceinline__ void find_residuals(const DeviceSet &set, int chunk, int part,
                                               const float *const (&genomes)[Together],
                                               int (&x)[Together][Held]) {
    constexpr int quads = Held / 4;
    const float4 *cells = set.table + ga_row(chunk, set.columns + 1) * quads * Lanes + part;
    float4 residual[Together][quads];
#pragma unroll
    for (int q = 0; q < quads; q++) {
        const float4 target = __ldg(cells + ga_row(q, Lanes));
#pragma unroll
        for (int k = 0; k < Together; k++)
            residual[k][q] = target;
    }
    for (int first = 0; first < set.columns; first += Lanes) {
        // Each thread fetches one column's gene, so that the team waits for memory only once.
        const int gene = __ldg(set.column_genes + min(first + part, set.columns - 1));
        float fetched[Together];
#pragma unroll
        for (int k = 0; k < Together; k++)
            fetched[k] = __ldg(genomes[k] + gene);
        const int count = min(Lanes, set.columns - first);
#pragma unroll 2
        for (int column = 0; column < count; column++) {
            cells += ga_row(quads, Lanes);
            add_column<Lanes>(cells, fetched, column, residual);
        }
    }
#pragma unroll
    for (int k = 0; k < Together; k++)
#pragma unroll
        for (int q = 0; q < quads; q++) {
            x[k][4 * q] = __float2int_rn(residual[k][q].x);
            x[k][4 * q + 1] = __float2int_rn(residual[k][q].y);
            x[k][4 * q + 2] = __float2int_rn(residual[k][q].z);
            x[k][4 * q + 3] = __float2int_rn(residual[k][q].w);
        }
}

template <int Lanes, int Held>
__device__ __forceinline__ void find_residuals(const DeviceSet &set, int chunk, int part,
                                               const float *const (&genomes)[1],
                                               WideKey (&x)[1][Held]) {
    int residuals[1][Held];
    find_residuals<Lanes>(set, chunk, part, genomes, residuals);
    const float4 *weights = set.row_weights + ga_row(chunk, Held / 4 * Lanes) + part;
#pragma unroll
    for (int i = 0; i < Held; i += 4) {
        const float4 weight = __ldg(weights + ga_row(i / 4, Lanes));
        x[0][i] = wide_key(residuals[0][i], weight.x);
        x[0][i + 1] = wide_key(residuals[0][i + 1], weight.y);
        x[0][i + 2] = wide_key(residuals[0][i + 2], weight.z);
        x[0][i + 3] = wide_key(residuals[0][i + 3], weight.w);
    }
}

// A team of Lanes threads scores Together genomes on the dataset blockIdx.y. The launch bounds are
// the most blocks that leave the residuals in registers.
template <class Key, int Held, int Lanes, int Together>
__global__ void __launch_bounds__(warp_kernel_threads, Together == 1 && !is_wide<Key> ? 5 : 3)
    score_in_warps(ScoreBatch batch) {
    const DeviceSet set = batch.sets[blockIdx.y];
    const Teammate me = join_team(Lanes);
    const int first = me.team * Together;
    const float *genomes[Together];
#pragma unroll
    for (int k = 0; k < Together; k++) // spare threads stay for the shuffles
        genomes[k] = batch.genomes + ga_row(min(first + k, batch.genome_count - 1), batch.genes);

    Key x[Together][Held];
    find_residuals<Lanes>(set, 0, me.member, genomes, x);
#pragma unroll 1
    for (int k = 0; k < Together; k++) {
        sort_in_warp<Lanes>(x[0], me.member);
        uint64_t sum = 0;
        if constexpr (is_wide<Key>)
            sum = weigh_by_balance<Lanes>(x[0], weight_so_far<Lanes>(x[0], me.member),
                                          set.total_weight);
        else
            sum = weigh_by_rank<Lanes>(x[0], me.member * Held, set.rows);
        if (me.member == 0 && first + k < batch.genome_count)
            add_cost<Key>(set, sum, batch.costs + first + k);
#pragma unroll
        for (int i = 0; i < Held; i++) // the next genome moves up, so that one sort serves both
            x[0][i] = x[Together - 1][i];
    }
}

// This warp's share of the weighted pair sum, from the sorted chunks that it stored. The warps go
// in step, because each needs the weight of the chunks before its own.
__device__ __forceinline__ uint64_t weigh_chunks(const DeviceSet &set, const WideKey *rows,
                                                 int part, int warp, int warps) {
    __shared__ double chunk_weights[block_kernel_threads / warp_size];
    const int chunks = set.padded_rows / chunk_rows;
    double earlier = 0;
    uint64_t sum = 0;
    for (int first = 0; first < chunks; first += warps) {
        WideKey x[most_held] = {};
        if (first + warp < chunks)
            load_chunk(x, rows + ga_row(first + warp, chunk_rows), part);
        double so_far = weight_so_far<warp_size>(x, part);
        __syncthreads();
        if (part == warp_size - 1)
            chunk_weights[warp] = so_far;
        __syncthreads();
        for (int other = 0; other < warps; other++) {
            so_far += other == warp ? earlier : 0;
            earlier += chunk_weights[other];
        }
        sum += weigh_by_balance<warp_size>(x, so_far, set.total_weight);
    }
    return sum;
}

// Merges the sorted chunks, and returns this warp's share of the pair sum.
template <class Key>
__device__ __forceinline__ uint64_t merge_and_weigh(const DeviceSet &set, Key *rows, int part,
                                                    int warp, int warps) {
    const int chunks = set.padded_rows / chunk_rows;
    Key x[most_held];
    uint64_t sum = 0;
    for (int half = chunk_rows; half < set.padded_rows; half *= 2) {
        order_chunks(rows, set.padded_rows, 2 * half);
        for (int chunk = warp; chunk < chunks; chunk += warps) {
            load_chunk(x, rows + ga_row(chunk, chunk_rows), part);
            merge_bitonic(x, part, warp_size);
            if (is_wide<Key> || 2 * half < set.padded_rows)
                store_chunk(x, rows + ga_row(chunk, chunk_rows), part);
            else if constexpr (!is_wide<Key>)
                sum += weigh_by_rank<warp_size>(x, chunk * chunk_rows + part * most_held, set.rows);
        }
    }
    if constexpr (is_wide<Key>)
        sum = weigh_chunks(set, rows, part, warp, warps);
    return sum;
}

// A block scores one genome at a time on one dataset after another. Warps sort chunks in their
// registers and merge them through shared memory or, if `spill` is given, through global memory.
template <class Key>
__global__ void __launch_bounds__(block_kernel_threads, 2)
    score_in_blocks(ScoreBatch batch, int set_count, Key *spill, int spill_rows) {
    extern __shared__ __align__(16) int shared_rows[];
    __shared__ uint64_t warp_sums[block_kernel_threads / warp_size];
    Key *rows =
        spill ? spill + ga_row(int(blockIdx.x), spill_rows) : reinterpret_cast<Key *>(shared_rows);
    const int part = int(threadIdx.x) % warp_size;
    const int warp = int(threadIdx.x) / warp_size;
    const int warps = int(blockDim.x) / warp_size;

    for (size_t job = blockIdx.x; job < ga_row(set_count, batch.genome_count); job += gridDim.x) {
        const DeviceSet set = batch.sets[job / size_t(batch.genome_count)];
        const int genome = int(job % size_t(batch.genome_count));
        const float *const genomes[1] = {batch.genomes + ga_row(genome, batch.genes)};
        const int chunks = set.padded_rows / chunk_rows;
        Key x[1][most_held];
        for (int chunk = warp; chunk < chunks; chunk += warps) {
            find_residuals<warp_size>(set, chunk, part, genomes, x);
            sort_in_warp<warp_size>(x[0], part);
            store_chunk(x[0], rows + ga_row(chunk, chunk_rows), part);
        }

        uint64_t sum = merge_and_weigh(set, rows, part, warp, warps);
        if (part == 0)
            warp_sums[warp] = sum;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int other = 1; other < warps; other++)
                sum += warp_sums[other];
            add_cost<Key>(set, sum, batch.costs + genome);
        }
    }
}

} // namespace gapipe

#endif
