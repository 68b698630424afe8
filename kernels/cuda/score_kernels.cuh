// The score kernels (see ops/dispersion.h): one for datasets that fit a warp's registers, one for
// datasets of any size. Both add to costs that start at zero.
#ifndef GA_CUDA_SCORE_KERNELS_CUH
#define GA_CUDA_SCORE_KERNELS_CUH

#include <climits>

#include "kernels/cuda/scorer.cuh"
#include "kernels/cuda/warp_sort.cuh"

namespace gapipe {

constexpr int most_held = 32;
constexpr int chunk_rows = most_held * warp_size;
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

// The team's share of the pair sum, modulo 2^64 and padding included.
template <int Lanes, int Held>
__device__ __forceinline__ uint64_t weigh_by_rank(const int (&sorted)[Held], int first_rank,
                                                  int rows) {
    const int first_weight = 2 * first_rank - rows + 1;
    uint64_t sum = 0;
#pragma unroll
    for (int i = 0; i < Held; i++)
        sum += uint64_t(int64_t(sorted[i]) * (first_weight + 2 * i));
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(whole_warp, sum, distance);
    return sum;
}

// Padding rows all hold INT_MAX and sort last, where their weights add up to a known number.
__device__ __forceinline__ void add_cost(const DeviceSet &set, uint64_t padded_sum, int64_t *cost) {
    const uint64_t padding =
        uint64_t(INT_MAX) * ga_row(set.padded_rows, set.padded_rows - set.rows);
    atomicAdd(reinterpret_cast<unsigned long long *>(cost),
              uint64_t(ga_dispersion_cost(int64_t(padded_sum - padding), set.cost_factor)));
}

// A team of Lanes threads scores Together genomes on the dataset blockIdx.y. The launch bounds are
// the most blocks that leave the residuals in registers.
template <int Held, int Lanes, int Together>
__global__ void __launch_bounds__(warp_kernel_threads, Together == 1 ? 5 : 3)
    score_in_warps(ScoreBatch batch) {
    const DeviceSet set = batch.sets[blockIdx.y];
    const Teammate me = join_team(Lanes);
    const int first = me.team * Together;
    const float *genomes[Together];
#pragma unroll
    for (int k = 0; k < Together; k++) // spare threads stay for the shuffles
        genomes[k] = batch.genomes + ga_row(min(first + k, batch.genome_count - 1), batch.genes);

    int x[Together][Held];
    find_residuals<Lanes>(set, 0, me.member, genomes, x);
#pragma unroll 1
    for (int k = 0; k < Together; k++) {
        sort_in_warp<Lanes>(x[0], me.member);
        const uint64_t sum = weigh_by_rank<Lanes>(x[0], me.member * Held, set.rows);
        if (me.member == 0 && first + k < batch.genome_count)
            add_cost(set, sum, batch.costs + first + k);
#pragma unroll
        for (int i = 0; i < Held; i++) // the next genome moves up, so that one sort serves both
            x[0][i] = x[Together - 1][i];
    }
}

// A chunk is stored register by register, which coalesces. Mirroring a chunk's addresses still
// mirrors its ranks, because both complement every bit.
__device__ __forceinline__ void store_chunk(const int (&x)[most_held], int *chunk, int part) {
#pragma unroll
    for (int i = 0; i < most_held; i++)
        chunk[i * warp_size + part] = x[i];
}

__device__ __forceinline__ void load_chunk(int (&x)[most_held], const int *chunk, int part) {
#pragma unroll
    for (int i = 0; i < most_held; i++)
        x[i] = chunk[i * warp_size + part];
}

// One bitonic stage between whole chunks, which pairs addresses that differ by `flip`. Rows past
// `count` would be padding, which no comparator moves.
__device__ __forceinline__ void order_chunks(int *rows, int count, int distance, int flip) {
    __syncthreads();
    for (int pair = 4 * int(threadIdx.x);; pair += 4 * int(blockDim.x)) {
        const int low = pair + (pair & -distance);
        const int high = (low ^ flip) & ~3;
        if (low >= count)
            break;
        if (high >= count)
            continue;
        int4 a = *reinterpret_cast<int4 *>(rows + low);
        int4 b = *reinterpret_cast<int4 *>(rows + high);
        if (flip == distance) {
            order(a.x, b.x), order(a.y, b.y), order(a.z, b.z), order(a.w, b.w);
        } else {
            order(a.x, b.w), order(a.y, b.z), order(a.z, b.y), order(a.w, b.x);
        }
        *reinterpret_cast<int4 *>(rows + low) = a;
        *reinterpret_cast<int4 *>(rows + high) = b;
    }
}

// A block scores one genome at a time on one dataset after another. Warps sort chunks in their
// registers and merge them through shared memory or, if `spill` is given, through global memory.
static __global__ void __launch_bounds__(block_kernel_threads, 2)
    score_in_blocks(ScoreBatch batch, int set_count, int *spill, int spill_rows) {
    extern __shared__ __align__(16) int shared_rows[];
    __shared__ uint64_t warp_sums[block_kernel_threads / warp_size];
    int *rows = spill ? spill + ga_row(int(blockIdx.x), spill_rows) : shared_rows;
    const int part = int(threadIdx.x) % warp_size;
    const int warp = int(threadIdx.x) / warp_size;
    const int warps = int(blockDim.x) / warp_size;

    for (size_t job = blockIdx.x; job < ga_row(set_count, batch.genome_count); job += gridDim.x) {
        const DeviceSet set = batch.sets[job / size_t(batch.genome_count)];
        const int genome = int(job % size_t(batch.genome_count));
        const float *const genomes[1] = {batch.genomes + ga_row(genome, batch.genes)};
        const int chunks = set.padded_rows / chunk_rows;
        int x[1][most_held];
        for (int chunk = warp; chunk < chunks; chunk += warps) {
            find_residuals<warp_size>(set, chunk, part, genomes, x);
            sort_in_warp<warp_size>(x[0], part);
            store_chunk(x[0], rows + ga_row(chunk, chunk_rows), part);
        }

        uint64_t sum = 0;
        for (int half = chunk_rows; half < set.padded_rows; half *= 2) {
            order_chunks(rows, set.padded_rows, half, 2 * half - 1);
            for (int distance = half / 2; distance >= chunk_rows; distance /= 2)
                order_chunks(rows, set.padded_rows, distance, distance);
            __syncthreads();
            for (int chunk = warp; chunk < chunks; chunk += warps) {
                load_chunk(x[0], rows + ga_row(chunk, chunk_rows), part);
                merge_bitonic(x[0], part, warp_size);
                if (2 * half < set.padded_rows)
                    store_chunk(x[0], rows + ga_row(chunk, chunk_rows), part);
                else
                    sum += weigh_by_rank<warp_size>(x[0], chunk * chunk_rows + part * most_held,
                                                    set.rows);
            }
        }

        if (part == 0)
            warp_sums[warp] = sum;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int other = 1; other < warps; other++)
                sum += warp_sums[other];
            add_cost(set, sum, batch.costs + genome);
        }
    }
}

} // namespace gapipe

#endif
