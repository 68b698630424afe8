#include "kernels/cuda/survival.cuh"

#include "kernels/cuda/launch.cuh"

namespace gapipe {
namespace {

constexpr int run_bits = 8; // an index in a run fits below a cost, made positive
constexpr int short_run = 1 << run_bits;
constexpr int most_short_runs = 64; // past this, searching them all costs more than one full sort
constexpr int block_size = 256;

// Each island's offered children, in runs of `length` that are sorted best first.
struct Runs {
    int64_t *costs;
    int *children; // indices into the shard
    int length;
};

// A block sorts one run: each thread counts the keys below its own.
__global__ void __launch_bounds__(short_run)
    sort_runs(int size, int offered, const int64_t *costs, Runs runs) {
    __shared__ __align__(16) uint64_t keys[short_run];
    const int runs_per_island = ga_divide_up(offered, short_run);
    const int island = int(blockIdx.x) / runs_per_island;
    const int first = int(blockIdx.x) % runs_per_island * short_run;
    const int count = min(short_run, offered - first);
    const int me = int(threadIdx.x);
    const int child = island * size + first + me;

    await_earlier_kernels();
    const int64_t cost = me < count ? costs[child] : 0;
    const uint64_t key =
        me < count ? uint64_t(cost + GA_LARGEST_COST) << run_bits | threadIdx.x : UINT64_MAX;
    keys[me] = key;
    __syncthreads();
    if (me >= count)
        return;
    int place = island * offered + first;
    for (int group = 0; group < count; group += 16)
#pragma unroll
        for (int i = 0; i < 16; i++)
            place += int(keys[group + i] < key);
    runs.costs[place] = cost;
    runs.children[place] = child;
}

__global__ void look_up_costs(int count, const int64_t *costs, Runs runs) {
    const size_t i = thread_number();
    if (i < size_t(count))
        runs.costs[i] = costs[runs.children[i]];
}

__device__ int count_below(const int64_t *sorted, int count, int64_t bound) {
    int low = 0;
    while (count > 0) {
        const int half = count / 2;
        const bool below = sorted[low + half] < bound;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

// A team places one candidate: an island's parents come first, then its children in run order.
__global__ void __launch_bounds__(block_size)
    place_candidates(ga_shard shard, ga_survival survival, Runs runs, ga_rows parents,
                     ga_rows children, ga_rows survivors, int team_size) {
    await_earlier_kernels();
    const Teammate me = join_team(team_size);
    const int per_island = survival.parents + survival.offered;
    const int island = me.team / per_island;
    if (island >= shard.islands)
        return;
    const int candidate = me.team % per_island;
    const int position = candidate - survival.parents;
    const bool is_child = position >= 0;
    const int first = island * shard.size;
    const int64_t *run_costs = runs.costs + ga_row(island, survival.offered);
    const int source =
        is_child ? runs.children[island * survival.offered + position] : first + candidate;
    const int64_t cost = is_child ? run_costs[position] : parents.costs[source];
    if (is_child && survival.parents == shard.size && cost >= parents.costs[first + shard.size - 1])
        return;

    // Ties go to parents and to earlier runs.
    const int own_run = is_child ? position / runs.length : -1;
    int children_before = 0;
    for (int run = me.member; run * runs.length < survival.offered; run += team_size) {
        const int start = run * runs.length;
        children_before += run == own_run ? position - start
                                          : count_below(run_costs + start,
                                                        min(runs.length, survival.offered - start),
                                                        cost + int(run < own_run));
    }
    children_before = ga_team_sum({me.member, team_size}, children_before);
    if (is_child && children_before >= survival.taken)
        return;

    const int parents_before =
        is_child ? count_below(parents.costs + first, survival.parents, cost + 1) : candidate;
    const int place = parents_before + min(children_before, survival.taken);
    if (place < shard.size)
        copy_individual(is_child ? children : parents, source, survivors, first + place,
                        shard.words, {me.member, team_size});
}

// Teams are as wide as the rows need, and wider while the chip has threads to spare.
int team_size_for(const ga_shard &shard, int candidates, int runs) {
    constexpr int threads_to_fill_a_chip = 1 << 17;
    const int useful = ga_min(runs, ga_divide_up(threads_to_fill_a_chip, candidates));
    return ga_min(warp_size, ga_power_of_two(ga_max(useful, ga_divide_up(shard.words, 4))));
}

} // namespace

Selector::Selector(const ga_shard &shard)
    : shard_(shard), run_costs_(ga_row(shard.islands, shard.size)),
      run_children_(ga_row(shard.islands, shard.size)) {
    if (shard.size > most_short_runs * short_run)
        workspace_.reserve_for_sorting(ga_row(shard.islands, shard.size));
}

void Selector::select(ga_survival survival, ga_rows parents, ga_rows children, ga_rows survivors) {
    Runs runs{run_costs_.get(), run_children_.get(), short_run};
    int run_count = ga_divide_up(survival.offered, short_run);
    if (run_count <= most_short_runs) {
        launch_early(sort_runs, {unsigned(shard_.islands * run_count), short_run}, shard_.size,
                     survival.offered, children.costs, runs);
    } else {
        runs.length = survival.offered;
        run_count = 1;
        const int count = shard_.islands * survival.offered;
        sort_children(shard_, survival.offered, children.costs, runs.children, workspace_);
        look_up_costs<<<blocks_for(size_t(count), block_size), block_size>>>(count, children.costs,
                                                                             runs);
    }
    const int candidates = shard_.islands * (survival.parents + survival.offered);
    const int team_size = team_size_for(shard_, candidates, run_count);
    launch_early(place_candidates,
                 {blocks_for(ga_row(candidates, team_size), block_size), block_size}, shard_,
                 survival, runs, parents, children, survivors, team_size);
}

} // namespace gapipe
