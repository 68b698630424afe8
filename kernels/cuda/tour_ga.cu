// The genetic algorithm on tours. A warp takes one tour, or one child of a pair.
#include <utility>

#include "kernels/cuda/method.cuh"
#include "kernels/ops/tour/eax.h"
#include "kernels/tour_ga.h"

namespace gapipe {
namespace {

constexpr int warps_per_block = 4; // each with a splice in shared memory
constexpr int block_size = warps_per_block * warp_size;

// Everything that the kernels work on, for the whole shard.
struct Work {
    ga_shard shard;
    ga_map map;
    int rows;
    int32_t *places, *successors, *rooms;
    uint8_t *marks;
    ga_pairing *pairings;
    int64_t *merits;
    unsigned long long *evaluations;
    int generation;
    ga_rows parents, children;

    __device__ ga_tour_island island(size_t row) const {
        return ga_view_tours(&shard, int(row) / shard.size, generation, parents, places,
                             successors);
    }

    __device__ ga_nursery nursery(size_t row) const {
        const size_t visits = row * size_t(map.cities);
        return {int(row) % shard.size,
                pairings + row,
                rooms + row * size_t(ga_cycle_room(map.cities)),
                marks + visits,
                merits + row * GA_BROOD,
                ga_as_order(children.words) + visits};
    }
};

__device__ size_t warp_number() {
    return thread_number() / warp_size;
}

__device__ ga_splice *own_splice() {
    __shared__ ga_splice splices[warps_per_block];
    return &splices[threadIdx.x / warp_size];
}

__global__ void spawn_tours(Work work, int first_starter) {
    const size_t row = warp_number();
    if (row >= size_t(work.rows))
        return;
    const ga_nursery nursery = work.nursery(row);
    ga_spawn_tour(&work.map, ga_shard_occasion(&work.shard, int(row) / work.shard.size, 0),
                  first_starter + nursery.index, nursery.room, nursery.marks, nursery.heir);
}

__global__ void score_tours(Work work) {
    const size_t row = warp_number();
    if (row >= size_t(work.rows))
        return;
    const int64_t length = ga_tour_length(&work.map, work.nursery(row).heir);
    if (ga_crew_leads())
        work.children.costs[row] = length;
}

__global__ void index_tours(Work work) {
    const size_t row = thread_number() / size_t(work.map.cities);
    if (row >= size_t(work.rows))
        return;
    const ga_tour_island island = work.island(row);
    ga_index_visit(&island, int(row) % island.size, int(thread_number() % size_t(island.cities)));
}

__global__ void pair_tours(Work work) {
    const size_t row = warp_number();
    if (row >= size_t(work.rows))
        return;
    const ga_tour_island island = work.island(row);
    const ga_nursery nursery = work.nursery(row);
    ga_pair_up(&work.map, &island, &nursery);
    if (ga_crew_leads())
        atomicAdd(work.evaluations, static_cast<unsigned long long>(nursery.pairing->cycles.count));
}

// A pair's children are shared among `warps` warps.
__global__ void judge_children(Work work, int warps) {
    const size_t row = warp_number() / size_t(warps);
    if (row >= size_t(work.rows))
        return;
    const ga_tour_island island = work.island(row);
    const ga_nursery nursery = work.nursery(row);
    const int first = int(warp_number() % size_t(warps));
    for (int child = first; child < nursery.pairing->cycles.count; child += warps) {
        const int64_t merit = ga_merit(&work.map, &island, &nursery, child, own_splice());
        if (ga_crew_leads())
            nursery.merits[child] = merit;
    }
}

__global__ void write_heirs(Work work) {
    const size_t row = warp_number();
    if (row >= size_t(work.rows))
        return;
    const ga_tour_island island = work.island(row);
    const ga_nursery nursery = work.nursery(row);
    const int64_t length = ga_succeed(&work.map, &island, &nursery, own_splice());
    if (ga_crew_leads())
        work.children.costs[row] = length;
}

class TourGa : public Method {
  public:
    TourGa(const ga_backend_config &config, const cudaDeviceProp &device)
        : TourGa(config.shard, *static_cast<const ga_map *>(config.objective), device) {}

    void spawn(int first_starter, ga_rows children) override {
        work_.children = children;
        spawn_tours<<<blocks(1), block_size>>>(work_, first_starter);
    }

    void breed(int generation, ga_rows parents, ga_rows children) override {
        work_.generation = generation;
        work_.parents = parents;
        work_.children = children;
        index_tours<<<blocks_for(ga_row(rows_, work_.map.cities), block_size), block_size>>>(work_);
        pair_tours<<<blocks(1), block_size>>>(work_);
        judge_children<<<blocks(warps_per_pair_), block_size>>>(work_, warps_per_pair_);
        write_heirs<<<blocks(1), block_size>>>(work_);
    }

    void score(ga_rows children) override {
        work_.children = children;
        score_tours<<<blocks(1), block_size>>>(work_);
    }

    int64_t take_evaluations() override {
        unsigned long long total = 0;
        check(cudaMemcpy(&total, evaluations_.get(), sizeof total, cudaMemcpyDeviceToHost),
              "running on the GPU");
        return int64_t(total - std::exchange(taken_, total));
    }

  private:
    TourGa(const ga_shard &shard, const ga_map &map, const cudaDeviceProp &device)
        : rows_(shard.islands * shard.size),
          // Enough warps to fill the device several times over, but no more: many would be idle.
          warps_per_pair_(ga_min(GA_BROOD, ga_divide_up(256 * device.multiProcessorCount, rows_))),
          matrix_(map.matrix, ga_row(map.cities, map.cities)),
          points_(map.points, size_t(map.cities)), arc_cosines_(map.arc_cosines, GA_ARC_COSINES),
          neighbours_(map.neighbours, ga_row(map.cities, GA_NEIGHBOURS)),
          places_(ga_row(rows_, map.cities)), successors_(ga_row(rows_, map.cities)),
          rooms_(ga_row(rows_, ga_cycle_room(map.cities))), marks_(ga_row(rows_, map.cities)),
          pairings_(size_t(rows_)), merits_(ga_row(rows_, GA_BROOD)),
          evaluations_(std::vector<unsigned long long>{0}), work_{shard,
                                                                  {map.cities, map.metric,
                                                                   matrix_.get(), points_.get(),
                                                                   arc_cosines_.get(),
                                                                   neighbours_.get()},
                                                                  rows_,
                                                                  places_.get(),
                                                                  successors_.get(),
                                                                  rooms_.get(),
                                                                  marks_.get(),
                                                                  pairings_.get(),
                                                                  merits_.get(),
                                                                  evaluations_.get(),
                                                                  0,
                                                                  {},
                                                                  {}} {}

    unsigned blocks(int warps_per_row) const {
        return blocks_for(ga_row(rows_, warps_per_row), warps_per_block);
    }

    int rows_, warps_per_pair_;
    DeviceArray<int32_t> matrix_;
    DeviceArray<ga_point> points_;
    DeviceArray<double> arc_cosines_;
    DeviceArray<ga_neighbour> neighbours_;
    DeviceArray<int32_t> places_, successors_, rooms_;
    DeviceArray<uint8_t> marks_;
    DeviceArray<ga_pairing> pairings_;
    DeviceArray<int64_t> merits_;
    DeviceArray<unsigned long long> evaluations_;
    unsigned long long taken_ = 0;
    Work work_;
};

} // namespace
} // namespace gapipe

const ga_cuda_method ga_cuda_tour_ga = {gapipe::open_method<gapipe::TourGa>};
