// The phases that fill the children. The first two zero the children's costs for the scorer.
#ifndef GA_CUDA_OFFSPRING_CUH
#define GA_CUDA_OFFSPRING_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

void spawn(const ga_shard &shard, int first_starter, Brood children);

void breed(const ga_shard &shard, int generation, Brood parents, const uint64_t *wheels,
           Brood children);

// `island_order` is room for one int per island.
void fetch_migrants(const ga_shard &shard, int generation, Brood parents, int *island_order,
                    Brood children);

} // namespace gapipe

#endif
