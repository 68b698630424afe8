// Migration among the islands of a shard.
#ifndef GA_CUDA_MIGRATION_CUH
#define GA_CUDA_MIGRATION_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

// Copies each island's arrivals to its first children. `island_order` is room for one int per
// island.
void fetch_migrants(const ga_shard &shard, int generation, ga_rows parents, int *island_order,
                    ga_rows children);

} // namespace gapipe

#endif
