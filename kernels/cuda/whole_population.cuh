// Sorts and scans over a whole shard, by Thrust. They are queued and never wait for the device.
#ifndef GA_CUDA_WHOLE_POPULATION_CUH
#define GA_CUDA_WHOLE_POPULATION_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

// Thrust's temporary storage, kept between calls because cudaFree waits for the device.
class Workspace {
  public:
    using value_type = char;

    // So that a job that does not fit is refused before it starts.
    void reserve_for_sorting(size_t rows);

    char *allocate(std::ptrdiff_t bytes);
    void deallocate(const char *memory, size_t bytes);

  private:
    struct Block {
        DeviceArray<char> memory;
        size_t bytes;
        bool in_use;
    };
    std::vector<Block> blocks_;
};

// Writes wheels[1 ..]: the running totals of the parents' mating shares.
void build_wheels(const ga_shard &shard, const int64_t *costs, uint64_t *wheels,
                  Workspace &workspace);

// Fills `order` with each island's first `offered` children, best first, as indices into `costs`.
void sort_children(const ga_shard &shard, int offered, const int64_t *costs, int *order,
                   Workspace &workspace);

} // namespace gapipe

#endif
