// The score kernel (see ops/dispersion.h) for datasets that fit a warp's registers.
#ifndef GA_CUDA_SCORE_IN_WARPS_CUH
#define GA_CUDA_SCORE_IN_WARPS_CUH

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/residuals.cuh"

namespace gapipe {

constexpr int warp_kernel_threads = 128;

// The most blocks on a multiprocessor that leave the keys in registers.
constexpr int resident_blocks(bool wide, int held, int together, bool paired) {
    if (wide || held > warp_size)
        return wide || together == 2 ? 3 : 4;
    return (together == 2 ? 3 : 5) + int(paired);
}

// A team scores Together genomes on the dataset blockIdx.y, and adds to their costs.
template <class Key, int Held, int Together, bool Paired>
__global__ void __launch_bounds__(warp_kernel_threads,
                                  resident_blocks(is_wide<Key>, Held, Together, Paired))
    score_in_warps(ScoreBatch batch) {
    const DeviceSet set = batch.sets[blockIdx.y];
    const SortTeam team = sort_team(batch.lanes);
    const int first = join_team(team.size).team * Together;
    const float *genomes[Together];
#pragma unroll
    for (int k = 0; k < Together; k++) // spare threads stay for the shuffles
        genomes[k] = batch.genomes + ga_row(min(first + k, batch.genome_count - 1), batch.genes);

    Bundle<Key> *scratch =
        shared_bundles<Key>() + warp_in_block() * chunk_bundles(Held, sizeof(Key));

    await_earlier_kernels();
    Key x[Together][Held];
    find_keys<Paired>(set, unsigned(set.first_slot + team.member), team, genomes, x);
#pragma unroll 1
    for (int k = 0; k < Together; k++) {
        sort_in_warp(x[0], team, scratch);
        uint64_t sum = 0;
        if constexpr (is_wide<Key>)
            sum = weigh_by_balance(x[0], weight_so_far(x[0], team), set.total_weight);
        else
            sum = weigh_by_rank(x[0], team.member * Held, set.rows);
        sum = sum_over_team(sum, team);
        if (team.member == 0 && first + k < batch.genome_count)
            add_cost<Key>(set, team.size * Held, sum, batch.costs + first + k);
#pragma unroll
        for (int i = 0; i < Held; i++) // the next genome moves up, so that one sort serves both
            x[0][i] = x[Together - 1][i];
    }
}

} // namespace gapipe

#endif
