#include "kernels/cuda/constraints.cuh"
#include "kernels/cuda/method.cuh"
#include "kernels/cuda/scorer.cuh"
#include "kernels/cuda/whole_population.cuh"
#include "kernels/real_ga.h"

namespace gapipe {
namespace {

constexpr int block_size = 128;

// With no parents, the children are starters. Their costs are zeroed for the scorer.
__global__ void make_children(ga_shard shard, int generation, int first_starter,
                              const float *parents, const uint64_t *wheels, Brood children,
                              int team_size) {
    await_earlier_kernels();
    const Teammate me = join_team(team_size);
    if (me.team >= shard.islands * shard.size)
        return;
    const int index = me.team % shard.size;
    const ga_island island =
        ga_shard_island(&shard, me.team / shard.size, generation, parents, wheels);
    float *child = children.genes + ga_row(me.team, shard.genes);
    if (parents)
        ga_breed(&shard.operators, &island, index, {me.member, team_size}, child);
    else
        ga_spawn(&shard.operators, &island, first_starter + index, {me.member, team_size}, child);
    if (me.member == 0)
        children.costs[me.team] = 0;
}

Brood as_reals(ga_rows rows) {
    return {ga_as_reals(rows.words), rows.costs};
}

class RealGa : public Method {
  public:
    RealGa(const ga_backend_config &config, const cudaDeviceProp &device)
        : RealGa(config.shard, *static_cast<const ga_dispersion *>(config.objective), device) {}

    void spawn(int first_starter, ga_rows children) override {
        launch(0, first_starter, nullptr, children);
    }

    void breed(int generation, ga_rows parents, ga_rows children) override {
        if (shard_.operators.selection == GA_SELECT_ROULETTE)
            build_wheels(shard_, parents.costs, wheels_.get(), workspace_);
        launch(generation, 0, ga_as_reals(parents.words), children);
    }

    void score(ga_rows children) override {
        constraints_.apply(as_reals(children));
        scorer_.score(as_reals(children));
    }

  private:
    RealGa(const ga_shard &shard, const ga_dispersion &objective, const cudaDeviceProp &device)
        : shard_(shard), wheels_(ga_row(shard.islands, shard.size) + 1),
          origin_(objective.origin, size_t(shard.genes)), constraints_(objective, shard),
          scorer_(objective, shard.genes, shard.islands * shard.size, device) {
        shard_.operators.origin = origin_.get();
        const uint64_t zero = 0;
        wheels_.upload(&zero, 1);
    }

    void launch(int generation, int first_starter, const float *parents, ga_rows children) const {
        const int team_size = genome_team_size(shard_);
        const size_t threads = ga_row(shard_.islands * shard_.size, team_size);
        launch_early(make_children, {blocks_for(threads, block_size), block_size}, shard_,
                     generation, first_starter, parents, wheels_.get(), as_reals(children),
                     team_size);
    }

    ga_shard shard_;
    DeviceArray<uint64_t> wheels_;
    DeviceArray<float> origin_;
    Constraints constraints_;
    Scorer scorer_;
    Workspace workspace_;
};

} // namespace
} // namespace gapipe

const ga_cuda_method ga_cuda_real_ga = {gapipe::open_method<gapipe::RealGa>};
