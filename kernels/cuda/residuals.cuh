// From genomes and one chunk of a table to the keys that a team sorts. The table comes through the
// L1 cache, which is as fast as shared memory and needs no staging.
#ifndef GA_CUDA_RESIDUALS_CUH
#define GA_CUDA_RESIDUALS_CUH

#include "kernels/cuda/device_set.cuh"
#include "kernels/cuda/pair_sums.cuh"

namespace gapipe {

template <int Count>
__device__ __forceinline__ void load_cells(const float4 *start, float (&cells)[Count]) {
#pragma unroll
    for (int i = 0; i < Count; i += 4) {
        const float4 four = __ldg(start + ga_row(i / 4, warp_size));
        cells[i] = four.x;
        cells[i + 1] = four.y;
        cells[i + 2] = four.z;
        cells[i + 3] = four.w;
    }
}

// Each member fetches one column's gene, so that the team waits for memory once in a while.
template <int Together>
__device__ __forceinline__ void fetch_genes(const DeviceSet &set, int column,
                                            const float *const (&genomes)[Together],
                                            float (&genes)[Together]) {
    const int gene = __ldg(set.column_genes + min(column, set.columns - 1));
#pragma unroll
    for (int k = 0; k < Together; k++)
        genes[k] = genomes[k][gene];
}

// The genes are what the lanes `holder` and `partner` have fetched. The partner's is for the second
// half of the residuals, if there are twice as many as cells.
template <int Taken, int Held>
__device__ __forceinline__ void add_column(const float (&cells)[Taken], float fetched, int holder,
                                           int partner, float (&x)[Held]) {
    const float own = __shfl_sync(whole_warp, fetched, holder);
    const float theirs = Taken < Held ? __shfl_sync(whole_warp, fetched, partner) : 0;
#pragma unroll
    for (int i = 0; i < Held; i++)
        x[i] = fmaf(i < Taken ? own : theirs, cells[i % Taken], x[i]);
}

// Loads from the table limit this, so each serves several genomes: the team's own `Together` and,
// if Paired, the next team's. Two such teams each take half of the rows for both, and swap the
// results. `slot` is this thread's in the targets.
template <bool Paired, int Together, int Held>
__device__ __forceinline__ void find_keys(const DeviceSet &set, unsigned slot, SortTeam team,
                                          const float *const (&genomes)[Together],
                                          float (&x)[Together][Held]) {
    constexpr int taken = Paired ? Held / 2 : Held;
    const bool second = Paired && (int(threadIdx.x) & team.size) != 0;
    const float4 *table = set.table + (second ? ga_row(taken / 4, warp_size) : 0);
    float fetched[Together];
    float cells[taken];
    fetch_genes(set, team.member, genomes, fetched);
    load_cells(table + slot_start(slot, Held), cells);
#pragma unroll
    for (int i = 0; i < Together * Held; i++)
        x[i / Held][i % Held] = cells[i % taken];

    for (int first = 0; first < set.columns; first += team.size) {
        float coming[Together];
        fetch_genes(set, first + team.size + team.member, genomes, coming);
        int holder = int(threadIdx.x) - team.member;
#pragma unroll 2
        for (int left = min(team.size, set.columns - first); left > 0; left--, holder++) {
            load_cells(table + slot_start(slot += unsigned(team.size), Held), cells);
#pragma unroll
            for (int k = 0; k < Together; k++)
                add_column(cells, fetched[k], holder, holder ^ team.size, x[k]);
        }
#pragma unroll
        for (int k = 0; k < Together; k++)
            fetched[k] = coming[k];
    }
#pragma unroll
    for (int k = 0; k < Together; k++)
#pragma unroll
        for (int i = taken; i < Held; i++)
            x[k][i] = __shfl_xor_sync(whole_warp, x[k][i], team.size);
}

template <bool Paired, int Held>
__device__ __forceinline__ void find_keys(const DeviceSet &set, unsigned slot, SortTeam team,
                                          const float *const (&genomes)[1], WideKey (&x)[1][Held]) {
    static_assert(!Paired, "the weights would have to be swapped too");
    float residuals[1][Held];
    float weights[Held];
    find_keys<false>(set, slot, team, genomes, residuals);
    slot += unsigned((set.columns + 1) * team.size);
    load_cells(set.table + slot_start(slot, Held), weights);
#pragma unroll
    for (int i = 0; i < Held; i++)
        x[0][i] = wide_key(residuals[0][i], weights[i]);
}

} // namespace gapipe

#endif
