// One warp for each conformer. A block is one warp, and takes tasks until none is left.
#include "kernels/cuda/relax.cuh"

#include <algorithm>

#include "kernels/ops/mm/minimiser.h"

namespace gapipe {
namespace {

// The workspace is in shared memory unless it is too large, and then in `spill`.
template <bool shared>
__global__ void __launch_bounds__(warp_size, 16)
    relax(const ga_mm_model *__restrict__ models, ga_relax_batch batch, int *next_task,
          float *spill, size_t spill_floats) {
    extern __shared__ float fast[];
    __shared__ ga_mm_model model;
    for (int held = -1;;) {
        int number = 0;
        if (threadIdx.x == 0)
            number = atomicAdd(next_task, 1);
        number = __shfl_sync(whole_warp, number, 0);
        if (number >= batch.count)
            return;
        const ga_relax_task *task = &batch.tasks[number];
        if (task->model != held && threadIdx.x == 0)
            model = models[task->model];
        held = task->model;
        ga_meet();

        const ga_workspace work =
            ga_workspace_in(shared ? fast : spill + blockIdx.x * spill_floats, &model);
        ga_descent descent;
        ga_begin(&model, &work, &batch, task, 0, &descent);
        for (int pass = 0; !ga_try(&model, &work, pass, &descent); pass++)
            ga_step_on(&model, &work, pass, &descent);
        ga_finish(&model, &work, &batch, number, 0, &descent);
    }
}

// Calls `visit` with each table of a model and its length.
template <class Visit>
void for_each_table(ga_mm_model &m, Visit visit) {
    visit(m.bonds, m.bond_count);
    visit(m.angles, m.angle_count);
    visit(m.dihedrals, ga_dihedral_count(&m));
    visit(m.coefficients, m.coefficient_count);
    visit(m.maps, m.map_count);
    visit(m.cells, 16 * m.cell_count);
    visit(m.pairs, m.atom_count * m.atom_count);
    visit(m.born, m.atom_count);
    visit(m.first_uses, m.atom_count + 1);
    visit(m.uses, ga_arm_count(&m));
    visit(m.blocks, m.block_count);
    visit(m.springs, m.spring_count);
    for (ga_schedule *schedule : {&m.factor, &m.forward, &m.backward})
        visit(schedule->rounds, (schedule->round_count + 1) * GA_WARP);
}

} // namespace

Relaxer::Relaxer(const ga_mm_model *models, int model_count, const cudaDeviceProp &device)
    : next_task_(1) {
    upload_models({models, models + model_count});
    plan(device);
}

// All tables go into one allocation.
void Relaxer::upload_models(std::vector<ga_mm_model> models) {
    constexpr size_t alignment = 128;
    std::vector<char> bytes;
    std::vector<size_t> offsets;
    for (ga_mm_model &model : models) {
        floats_ = std::max(floats_, ga_workspace_reals(&model));
        for_each_table(model, [&](const auto *table, int count) {
            offsets.push_back(bytes.size());
            const char *first = reinterpret_cast<const char *>(table);
            bytes.insert(bytes.end(), first, first + (table ? count * sizeof *table : 0));
            bytes.resize(bytes.size() + alignment - bytes.size() % alignment);
        });
    }
    tables_ = DeviceArray<char>(bytes);
    auto offset = offsets.begin();
    for (ga_mm_model &model : models) {
        for_each_table(model, [&](auto *&table, int) {
            const char *place = tables_.get() + *offset++;
            if (table)
                table = reinterpret_cast<std::remove_reference_t<decltype(table)>>(place);
        });
    }
    models_ = DeviceArray<ga_mm_model>(models);
}

void Relaxer::allow_shared_memory() const {
    check(cudaFuncSetAttribute(relax<true>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               int(shared_bytes_)),
          "taking shared memory");
}

// With fewer than two warps to a multiprocessor, more of them in slower memory are faster.
void Relaxer::plan(const cudaDeviceProp &device) {
    constexpr int spilled_warps = 12;
    int warps = spilled_warps;
    if (2 * (floats_ * sizeof(float) + 2048) <= device.sharedMemPerMultiprocessor) {
        shared_bytes_ = floats_ * sizeof(float);
        allow_shared_memory();
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&warps, relax<true>, warp_size,
                                                            shared_bytes_),
              "opening the GPU");
    }
    blocks_ = warps * device.multiProcessorCount;
    if (shared_bytes_ == 0)
        spill_ = DeviceArray<float>(size_t(blocks_) * floats_);
}

void Relaxer::queue(const ga_relax_batch &batch) const {
    check(cudaMemsetAsync(next_task_.get(), 0, sizeof(int)), "clearing GPU memory");
    const auto kernel = spill_.get() ? relax<false> : relax<true>;
    if (!spill_.get())
        allow_shared_memory();
    kernel<<<unsigned(std::min(blocks_, batch.count)), warp_size, shared_bytes_>>>(
        models_.get(), batch, next_task_.get(), spill_.get(), floats_);
    check(cudaGetLastError(), "starting a GPU kernel");
}

// --- Batches that come from the host, and go back to it

namespace {

// Device memory that is kept from batch to batch, and grows when it must.
template <class T>
class Staging {
  public:
    // Null if `host` is.
    T *room_for(const T *host, size_t count) {
        if (host && count > capacity_) {
            array_ = {};
            array_ = DeviceArray<T>(count);
            capacity_ = count;
        }
        return host ? array_.get() : nullptr;
    }

    T *copy_of(const T *host, size_t count) {
        T *room = room_for(host, count);
        if (room)
            array_.upload(host, count);
        return room;
    }

    void download(T *host, size_t count) const {
        if (host)
            check(cudaMemcpy(host, array_.get(), count * sizeof(T), cudaMemcpyDeviceToHost),
                  "running on the GPU");
    }

  private:
    DeviceArray<T> array_;
    size_t capacity_ = 0;
};

class Minimiser {
  public:
    Minimiser(const ga_relax_config &config, int number, const cudaDeviceProp &device)
        : description_("gpu " + std::to_string(number) + " (" + device.name + ")"),
          relaxer_(config.models, config.model_count, device) {}

    const char *describe() const {
        return description_.c_str();
    }

    void run(const ga_relax_batch &batch) {
        const size_t count = size_t(batch.count);
        if (count == 0)
            return;
        ga_relax_batch copy = batch;
        copy.tasks = tasks_.copy_of(batch.tasks, count);
        copy.starts = starts_.copy_of(batch.starts, batch.start_floats);
        copy.amplitudes = amplitudes_.copy_of(batch.amplitudes, batch.amplitude_floats);
        copy.ends = ends_.room_for(batch.ends, batch.end_floats);
        copy.gradients = gradients_.room_for(batch.gradients, batch.end_floats);
        copy.minima = minima_.room_for(batch.minima, count);
        relaxer_.queue(copy);
        minima_.download(batch.minima, count);
        ends_.download(batch.ends, batch.end_floats);
        gradients_.download(batch.gradients, batch.end_floats);
    }

  private:
    std::string description_;
    Relaxer relaxer_;
    Staging<ga_relax_task> tasks_;
    Staging<float> starts_, amplitudes_, ends_, gradients_;
    Staging<ga_minimum> minima_;
};

void *open(const ga_relax_config *config, char fault[GA_FAULT_SIZE]) {
    Minimiser *minimiser = nullptr;
    attempt(fault, [&] {
        int number = 0;
        cudaDeviceProp device{};
        check(cudaGetDevice(&number), "opening the GPU");
        check(cudaGetDeviceProperties(&device, number), "opening the GPU");
        minimiser = new Minimiser(*config, number, device);
    });
    return minimiser;
}

void close(void *state) {
    delete static_cast<Minimiser *>(state);
}

const char *describe(const void *state) {
    return static_cast<const Minimiser *>(state)->describe();
}

bool run(void *state, const ga_relax_batch *batch, char fault[GA_FAULT_SIZE]) {
    return attempt(fault, [&] { static_cast<Minimiser *>(state)->run(*batch); });
}

} // namespace
} // namespace gapipe

const ga_minimiser *ga_cuda_minimiser(void) {
    static const ga_minimiser minimiser = {gapipe::open, gapipe::close, gapipe::describe,
                                           gapipe::run};
    return &minimiser;
}
