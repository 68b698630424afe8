// Scores genomes on the GPU by relaxing their conformers.
#ifndef GA_CUDA_RELAXED_SCORER_CUH
#define GA_CUDA_RELAXED_SCORER_CUH

#include "kernels/cuda/relax.cuh"
#include "kernels/ops/relaxed.h"

namespace gapipe {

class RelaxedScorer {
  public:
    // For `objective.relaxed`.
    RelaxedScorer(const ga_dispersion &objective, int genes, int genome_count,
                  const cudaDeviceProp &device);

    void add_costs(Brood children);

  private:
    void relax(const ga_relaxed_round &round, bool warm, const float *genomes, float *ends) const;

    int genome_count_;
    int room_; // in genomes
    bool warmed_ = false;
    Relaxer relaxer_;
    DeviceArray<ga_relaxed_conformer> conformers_;
    DeviceArray<ga_watched_dihedral> watched_;
    DeviceArray<float> origin_, starts_, ends_;
    DeviceArray<ga_relax_task> tasks_;
    DeviceArray<ga_minimum> minima_;
    ga_relaxed_round round_;
};

} // namespace gapipe

#endif
