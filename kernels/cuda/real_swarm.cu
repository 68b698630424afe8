// The scorer takes bare genomes, so what is to be scored goes through `trials`. Kernels that fill
// them also zero the costs, to which the scorer adds.
#include "kernels/cuda/constraints.cuh"
#include "kernels/cuda/method.cuh"
#include "kernels/cuda/scorer.cuh"
#include "kernels/real_swarm.h"

namespace gapipe {
namespace {

constexpr int block_size = 128;

struct Flock {
    ga_shard shard;
    ga_swarm_rule rule;
    Brood trials;
    int team_size;

    __host__ __device__ int rows() const {
        return shard.islands * shard.size;
    }

    __device__ float *row(ga_rows rows, int index) const {
        return ga_as_reals(rows.words + ga_row(index, shard.words));
    }

    __device__ float *trial(int index) const {
        return trials.genes + ga_row(index, shard.genes);
    }
};

__global__ void spawn_particles(Flock flock, int first_starter, ga_rows children) {
    const Teammate me = join_team(flock.team_size);
    const ga_shard &shard = flock.shard;
    if (me.team < flock.rows())
        ga_spawn_particle(&flock.rule, ga_shard_occasion(&shard, me.team / shard.size, 0),
                          first_starter + me.team % shard.size, shard.genes,
                          {me.member, flock.team_size}, flock.row(children, me.team));
}

__global__ void try_bests(Flock flock, ga_rows children) {
    const Teammate me = join_team(flock.team_size);
    if (me.team >= flock.rows())
        return;
    for (int g = me.member; g < flock.shard.genes; g += flock.team_size)
        flock.trial(me.team)[g] = flock.row(children, me.team)[g];
    if (me.member == 0)
        flock.trials.costs[me.team] = 0;
}

__global__ void fly(Flock flock, int generation, ga_rows parents, ga_rows children) {
    const Teammate me = join_team(flock.team_size);
    if (me.team >= flock.rows())
        return;
    const ga_shard &shard = flock.shard;
    const int rank = me.team % shard.size;
    ga_fly_particle(&flock.rule, ga_shard_occasion(&shard, me.team / shard.size, generation),
                    flock.row(parents, me.team - rank), rank, shard.genes,
                    {me.member, flock.team_size}, flock.row(children, me.team),
                    flock.trial(me.team));
    if (me.member == 0)
        flock.trials.costs[me.team] = 0;
}

// With no earlier costs, every trial is kept.
__global__ void keep_better(Flock flock, const int64_t *earlier, ga_rows children) {
    const Teammate me = join_team(flock.team_size);
    if (me.team >= flock.rows())
        return;
    const int64_t cost = ga_keep_better(flock.trial(me.team), flock.trials.costs[me.team],
                                        earlier ? earlier[me.team] : INT64_MAX, flock.shard.genes,
                                        {me.member, flock.team_size}, flock.row(children, me.team));
    if (me.member == 0)
        children.costs[me.team] = cost;
}

class RealSwarm : public Method {
  public:
    RealSwarm(const ga_backend_config &config, const cudaDeviceProp &device)
        : RealSwarm(config, *static_cast<const ga_dispersion *>(config.objective), device) {}

    void spawn(int first_starter, ga_rows children) override {
        spawn_particles<<<blocks(), block_size>>>(flock_, first_starter, children);
    }

    void breed(int generation, ga_rows parents, ga_rows children) override {
        fly<<<blocks(), block_size>>>(flock_, generation, parents, children);
        judge_trials(parents.costs, children);
    }

    void score(ga_rows children) override {
        try_bests<<<blocks(), block_size>>>(flock_, children);
        judge_trials(nullptr, children);
    }

  private:
    RealSwarm(const ga_backend_config &config, const ga_dispersion &objective,
              const cudaDeviceProp &device)
        : trials_(ga_row(config.shard.islands * config.shard.size, config.shard.genes)),
          costs_(ga_row(config.shard.islands, config.shard.size)),
          origin_(objective.origin, size_t(config.shard.genes)),
          flock_{config.shard,
                 ga_configured_swarm_rule(&config),
                 {trials_.get(), costs_.get()},
                 genome_team_size(config.shard)},
          constraints_(objective, config.shard),
          scorer_(objective, config.shard.genes, flock_.rows(), device) {
        flock_.rule.origin = origin_.get();
    }

    unsigned blocks() const {
        return blocks_for(ga_row(flock_.rows(), flock_.team_size), block_size);
    }

    void judge_trials(const int64_t *earlier, ga_rows children) const {
        constraints_.apply(flock_.trials);
        scorer_.score(flock_.trials);
        keep_better<<<blocks(), block_size>>>(flock_, earlier, children);
    }

    DeviceArray<float> trials_;
    DeviceArray<int64_t> costs_;
    DeviceArray<float> origin_;
    Flock flock_;
    Constraints constraints_;
    Scorer scorer_;
};

} // namespace
} // namespace gapipe

const ga_cuda_method ga_cuda_real_swarm = {gapipe::open_method<gapipe::RealSwarm>};
