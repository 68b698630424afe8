// One thread makes one row: both methods are chains of dependent choices.
#include <algorithm>

#include "kernels/cuda/method.cuh"
#include "kernels/knapsack.h"

namespace gapipe {
namespace {

// Small, so that a few thousand rows reach every multiprocessor.
constexpr int block_size = 32;
constexpr size_t most_shared_bytes = 48 << 10;
constexpr size_t most_list_bytes = size_t(1) << 30;

__device__ bool has_row(const ga_shard &shard) {
    return thread_number() < ga_row(shard.islands, shard.size);
}

__global__ void score_rows(ga_shard shard, ga_knapsack sack, ga_rows rows) {
    const int row = int(thread_number());
    if (has_row(shard))
        rows.costs[row] = ga_knapsack_cost(&sack, rows.words + ga_row(row, shard.words));
}

__global__ void spawn_packings(ga_shard shard, ga_knapsack sack, int first_starter, ga_rows rows) {
    const int row = int(thread_number());
    if (has_row(shard))
        ga_spawn_packing(&sack, ga_shard_occasion(&shard, row / shard.size, 0),
                         first_starter + row % shard.size, rows.words + ga_row(row, shard.words));
}

__global__ void breed_packings(ga_shard shard, ga_knapsack sack, int generation, ga_rows parents,
                               ga_rows children) {
    if (!has_row(shard))
        return;
    const int row = int(thread_number());
    const ga_packings island = ga_shard_packings(&shard, row / shard.size, generation, parents);
    children.costs[row] = ga_breed_packing(&sack, &shard.operators, &island, row % shard.size,
                                           children.words + ga_row(row, shard.words));
}

// A block's lists are interleaved: in shared memory if they fit, otherwise in its part of `lists`.
template <bool shared>
__global__ void walk_rows(ga_shard shard, ga_knapsack sack, int steps, uint16_t *lists,
                          int generation, ga_rows parents, ga_rows children) {
    extern __shared__ uint16_t shared_lists[];
    ga_walk walk{};
    walk.steps = steps;
    walk.stride = block_size;
    walk.list = shared ? shared_lists : lists + ga_row(int(blockIdx.x), block_size * sack.count);
    walk.list += threadIdx.x;
    for (int row = int(thread_number()); row < shard.islands * shard.size;
         row += int(gridDim.x) * block_size)
        ga_shard_walk(&shard, &sack, walk, generation, row, parents, children);
}

class KnapsackMethod : public Method {
  public:
    void score(ga_rows rows) override {
        score_rows<<<blocks_, block_size>>>(shard_, sack_, rows);
    }

  protected:
    explicit KnapsackMethod(const ga_backend_config &config)
        : shard_(config.shard), sack_(*static_cast<const ga_knapsack *>(config.objective)),
          blocks_(blocks_for(ga_row(shard_.islands, shard_.size), block_size)),
          items_(sack_.items, size_t(sack_.count)),
          lightest_(sack_.lightest, size_t(ga_words_for_bits(sack_.count))),
          doubtful_(sack_.doubtful, size_t(sack_.count)) {
        sack_.items = items_.get();
        sack_.lightest = lightest_.get();
        sack_.doubtful = doubtful_.get();
    }

    // NOLINTBEGIN(misc-non-private-member-variables-in-classes): every launch passes them
    ga_shard shard_;
    ga_knapsack sack_;
    unsigned blocks_;
    // NOLINTEND(misc-non-private-member-variables-in-classes)

  private:
    DeviceArray<ga_load> items_;
    DeviceArray<int64_t> lightest_;
    DeviceArray<int> doubtful_;
};

class Packing : public KnapsackMethod {
  public:
    Packing(const ga_backend_config &config, const cudaDeviceProp & /*device*/)
        : KnapsackMethod(config) {}

    void spawn(int first_starter, ga_rows children) override {
        spawn_packings<<<blocks_, block_size>>>(shard_, sack_, first_starter, children);
    }

    void breed(int generation, ga_rows parents, ga_rows children) override {
        breed_packings<<<blocks_, block_size>>>(shard_, sack_, generation, parents, children);
    }
};

class Walk : public KnapsackMethod {
  public:
    Walk(const ga_backend_config &config, const cudaDeviceProp &device)
        : KnapsackMethod(config), steps_(*static_cast<const int *>(config.parameters)),
          block_bytes_(ga_row(block_size, sack_.count) * sizeof(uint16_t)) {
        if (block_bytes_ <= most_shared_bytes)
            return;
        const size_t resident =
            ga_row(device.multiProcessorCount, device.maxBlocksPerMultiProcessor);
        global_blocks_ =
            unsigned(std::min({size_t(blocks_), resident, most_list_bytes / block_bytes_}));
        lists_ = DeviceArray<uint16_t>(global_blocks_ * ga_row(block_size, sack_.count));
    }

    void spawn(int /*first_starter*/, ga_rows children) override {
        const size_t words = ga_row(shard_.islands * shard_.size, shard_.words);
        check(cudaMemset(children.words, 0, words * sizeof(uint32_t)), "clearing GPU memory");
    }

    void breed(int generation, ga_rows parents, ga_rows children) override {
        if (lists_.get())
            walk_rows<false><<<global_blocks_, block_size>>>(shard_, sack_, steps_, lists_.get(),
                                                             generation, parents, children);
        else
            walk_rows<true><<<blocks_, block_size, block_bytes_>>>(shard_, sack_, steps_, nullptr,
                                                                   generation, parents, children);
    }

  private:
    int steps_;
    size_t block_bytes_;
    unsigned global_blocks_ = 0;
    DeviceArray<uint16_t> lists_;
};

} // namespace
} // namespace gapipe

const ga_cuda_method ga_cuda_packing = {gapipe::open_method<gapipe::Packing>};
const ga_cuda_method ga_cuda_walk = {gapipe::open_method<gapipe::Walk>};
