#include "kernels/cuda/constraints.cuh"

#include "kernels/cuda/launch.cuh"

namespace gapipe {
namespace {

constexpr int block_size = 128;

__global__ void repair(ga_term_rules rules, int genes, int genome_count, int team_size,
                       int64_t *merits, float *genomes) {
    await_earlier_kernels();
    const Teammate me = join_team(team_size);
    if (me.team >= genome_count)
        return;
    const size_t first = ga_row(me.team, genes);
    ga_repair(&rules, genes, {me.member, team_size}, merits ? merits + first : nullptr,
              genomes + first);
}

// One thread for each genome, because the order of a sum in double matters.
__global__ void restrain(ga_restraint restraint, int genes, int genome_count, Brood children) {
    await_earlier_kernels();
    const int genome = int(thread_number());
    if (genome < genome_count)
        children.costs[genome] +=
            ga_restrain(&restraint, children.genes + ga_row(genome, genes), genes);
}

} // namespace

Constraints::Constraints(const ga_dispersion &objective, const ga_shard &shard)
    : genes_(shard.genes), genome_count_(shard.islands * shard.size),
      team_size_(genome_team_size(shard)), rules_(objective.rules),
      restraint_(objective.restraint) {
    if (rules_.partners) {
        partners_ = DeviceArray<int>(rules_.partners, size_t(genes_));
        rules_.partners = partners_.get();
    }
    if (rules_.most_terms > 0)
        merits_ = DeviceArray<int64_t>(ga_row(genome_count_, genes_));
    if (restraint_.centre) {
        centre_ = DeviceArray<double>(restraint_.centre, size_t(genes_));
        restraint_.centre = centre_.get();
        stiffness_ = DeviceArray<double>(restraint_.stiffness, size_t(genes_));
        restraint_.stiffness = stiffness_.get();
    }
}

void Constraints::apply(Brood children) const {
    if (rules_.partners)
        launch_early(repair,
                     {blocks_for(ga_row(genome_count_, team_size_), block_size), block_size},
                     rules_, genes_, genome_count_, team_size_, merits_.get(), children.genes);
    if (restraint_.centre)
        launch_early(restrain, {blocks_for(size_t(genome_count_), block_size), block_size},
                     restraint_, genes_, genome_count_, children);
}

} // namespace gapipe
