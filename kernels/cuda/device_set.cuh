// A dataset as the score kernels read it.
//
// Its rows are padded to whole chunks. A chunk is what one team sorts: `held` rows to each of its
// `lanes` threads. A slot is one thread's cells in one column, and slots run by chunk, column and
// thread. Each 32 slots are stored four cells at a time, side by side, so that a thread finds all
// of its own at fixed offsets and a team's loads coalesce.
#ifndef GA_CUDA_DEVICE_SET_CUH
#define GA_CUDA_DEVICE_SET_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

struct DeviceSet {
    const float4 *table;
    const int *column_genes;
    double cost_factor;
    double total_weight;
    int first_slot;
    int rows;
    int chunks;
    int columns; // of genes, at least one. The targets come before them, and any row weights after.
};

// Where a slot's first four cells are. The next four are a warp further on.
template <class Index>
__host__ __device__ Index slot_start(Index slot, int held) {
    return slot + (slot & ~Index(warp_size - 1)) * Index(held / 4 - 1);
}

struct ScoreBatch {
    const DeviceSet *sets;
    const float *genomes;
    int64_t *costs;
    int set_count;
    int genome_count;
    int genes;
    int lanes;
    int tile_chunks;  // a power of two; only a dataset with more chunks spills
    int spill_chunks; // for each block
    void *spill;
};

} // namespace gapipe

#endif
