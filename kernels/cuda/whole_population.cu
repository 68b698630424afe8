#include "kernels/cuda/whole_population.cuh"

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

namespace gapipe {
namespace {

struct MatingShare {
    ga_operators operators;
    const int64_t *costs;
    int size;

    __host__ __device__ uint64_t operator()(int i) const {
        return ga_mating_share(operators.mating_weight, costs[i], costs[i - i % size],
                               operators.mating_unit);
    }
};

struct OfferedChild {
    int offered;
    int size;

    __host__ __device__ int operator()(int i) const {
        return i / offered * size + i % offered;
    }
};

struct ByIslandThenCost {
    const int64_t *costs;
    int size;

    __host__ __device__ bool operator()(int a, int b) const {
        return a / size == b / size ? costs[a] < costs[b] : a < b;
    }
};

} // namespace

void Workspace::reserve_for_sorting(size_t rows) {
    const size_t bytes = rows * (sizeof(int) + 1) + (1 << 16); // a merge sort's copy and its splits
    blocks_.push_back({DeviceArray<char>(bytes), bytes, false});
}

char *Workspace::allocate(std::ptrdiff_t bytes) {
    for (Block &block : blocks_)
        if (!block.in_use && block.bytes >= size_t(bytes)) {
            block.in_use = true;
            return block.memory.get();
        }
    blocks_.push_back({DeviceArray<char>(size_t(bytes)), size_t(bytes), true});
    return blocks_.back().memory.get();
}

void Workspace::deallocate(const char *memory, size_t /*bytes*/) {
    for (Block &block : blocks_)
        if (block.memory.get() == memory)
            block.in_use = false;
}

void build_wheels(const ga_shard &shard, const int64_t *costs, uint64_t *wheels,
                  Workspace &workspace) {
    const auto shares = thrust::make_transform_iterator(
        thrust::counting_iterator<int>(0), MatingShare{shard.operators, costs, shard.size});
    thrust::inclusive_scan(thrust::cuda::par_nosync(workspace), shares,
                           shares + std::ptrdiff_t(ga_row(shard.islands, shard.size)), wheels + 1);
}

void sort_children(const ga_shard &shard, int offered, const int64_t *costs, int *order,
                   Workspace &workspace) {
    int *end = order + ga_row(shard.islands, offered);
    thrust::tabulate(thrust::cuda::par_nosync(workspace), order, end,
                     OfferedChild{offered, shard.size});
    thrust::stable_sort(thrust::cuda::par_nosync(workspace), order, end,
                        ByIslandThenCost{costs, shard.size});
}

} // namespace gapipe
