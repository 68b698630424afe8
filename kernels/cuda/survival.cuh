// Chooses the next parents (see struct ga_survival) without sorting an island on one block. The
// children are sorted in short runs; each candidate then counts, by binary search in every run and
// among the parents, how many come before it, and copies itself to that place.
#ifndef GA_CUDA_SURVIVAL_CUH
#define GA_CUDA_SURVIVAL_CUH

#include "kernels/cuda/whole_population.cuh"

namespace gapipe {

class Selector {
  public:
    explicit Selector(const ga_shard &shard);

    void select(ga_survival survival, ga_rows parents, ga_rows children, ga_rows survivors);

  private:
    ga_shard shard_;
    DeviceArray<int64_t> run_costs_;
    DeviceArray<int> run_children_;
    Workspace workspace_;
};

} // namespace gapipe

#endif
