// The part of scoring that needs no data: repairing genomes, and the restraint.
#ifndef GA_CUDA_CONSTRAINTS_CUH
#define GA_CUDA_CONSTRAINTS_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

class Constraints {
  public:
    Constraints(const ga_dispersion &objective, const ga_shard &shard);

    // Repairs children.genes, then adds to children.costs. Launches only what the objective uses.
    void apply(Brood children) const;

  private:
    int genes_;
    int genome_count_;
    int team_size_;
    ga_term_rules rules_;
    ga_restraint restraint_;
    DeviceArray<int> partners_;
    DeviceArray<int64_t> merits_;
    DeviceArray<double> centre_, stiffness_;
};

} // namespace gapipe

#endif
