#include "kernels/cuda/migration.cuh"

namespace gapipe {
namespace {

constexpr int block_size = 128;

unsigned blocks_for_teams(int teams, int team_size) {
    return blocks_for(ga_row(teams, team_size), block_size);
}

__global__ void order_islands(ga_shard shard, const int64_t *costs, int *order) {
    const int island = int(thread_number());
    if (island >= shard.islands)
        return;
    const int64_t own = costs[ga_row(island, shard.size)];
    int place = 0;
    for (int other = 0; other < shard.islands; other++) {
        const int64_t cost = costs[ga_row(other, shard.size)];
        place += int(cost < own || (cost == own && other < island));
    }
    order[place] = island;
}

__global__ void copy_migrants(ga_shard shard, int generation, ga_rows parents, const int *order,
                              ga_rows children, int team_size) {
    const Teammate me = join_team(team_size);
    const int island = me.team / shard.migration.migrants;
    const int slot = me.team % shard.migration.migrants;
    if (island >= shard.islands)
        return;
    const ga_migrant migrant =
        ga_pick_migrant(&shard.migration, {shard.islands, island, order}, slot,
                        ga_shard_occasion(&shard, island, generation), GA_FOR_ISLAND_MIGRATION);
    copy_individual(parents, migrant.peer * shard.size + migrant.rank, children,
                    island * shard.size + slot, shard.words, {me.member, team_size});
}

} // namespace

void fetch_migrants(const ga_shard &shard, int generation, ga_rows parents, int *island_order,
                    ga_rows children) {
    if (shard.migration.topology == GA_TOPOLOGY_ALL)
        order_islands<<<blocks_for_teams(shard.islands, 1), block_size>>>(shard, parents.costs,
                                                                          island_order);
    const int team_size = row_team_size(shard);
    copy_migrants<<<blocks_for_teams(shard.islands * shard.migration.migrants, team_size),
                    block_size>>>(shard, generation, parents, island_order, children, team_size);
}

} // namespace gapipe
