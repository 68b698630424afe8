// The CUDA back end's state, and its boundary with C. Phases are queued on the default stream.
#include <cstdio>
#include <utility>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/method.cuh"
#include "kernels/cuda/migration.cuh"
#include "kernels/cuda/survival.cuh"

namespace gapipe {
namespace {

struct RowMemory {
    DeviceArray<uint32_t> words;
    DeviceArray<int64_t> costs;

    RowMemory(int rows, int width) : words(ga_row(rows, width)), costs(size_t(rows)) {}

    ga_rows view() const {
        return {words.get(), costs.get()};
    }
};

struct Gpu {
    ga_shard shard;
    int individuals;
    RowMemory parents, children, survivors;
    DeviceArray<int> island_order;
    std::unique_ptr<Method> method;
    Selector selector;

    std::string description;
    char fault[GA_FAULT_SIZE] = "";

    Gpu(const ga_backend_config &config, const cudaDeviceProp &device, int number)
        : shard(config.shard), individuals(shard.islands * shard.size),
          parents(individuals, shard.words), children(individuals, shard.words),
          survivors(individuals, shard.words), island_order(size_t(shard.islands)),
          method(config.method.cuda->open(config, device)), selector(shard),
          description("gpu " + std::to_string(number) + " (" + device.name + ")") {}

    size_t row_bytes() const {
        return ga_row(individuals, shard.words) * sizeof(uint32_t);
    }

    size_t cost_bytes() const {
        return size_t(individuals) * sizeof(int64_t);
    }
};

// Runs a phase unless one has failed already; returns the first failure, if any.
template <class Phase>
const char *run_phase(void *state, Phase phase) {
    Gpu &gpu = *static_cast<Gpu *>(state);
    if (gpu.fault[0] != '\0')
        return gpu.fault;
    try {
        phase(gpu);
        check(cudaGetLastError(), "starting a GPU kernel");
        return nullptr;
    } catch (const std::exception &failure) {
        snprintf(gpu.fault, sizeof gpu.fault, "%s", failure.what());
        return gpu.fault;
    }
}

void *gpu_open(const ga_backend_config *config, char fault[GA_FAULT_SIZE]) {
    Gpu *gpu = nullptr;
    attempt(fault, [&] {
        cudaDeviceProp device{};
        int number = 0;
        check(cudaGetDevice(&number), "opening the GPU");
        check(cudaGetDeviceProperties(&device, number), "opening the GPU");
        gpu = make_if_it_fits<Gpu>("put fewer islands in each of more shards, or use the CPU",
                                   *config, device, number);
    });
    return gpu;
}

void gpu_close(void *state) {
    delete static_cast<Gpu *>(state);
}

const char *gpu_describe(const void *state) {
    return static_cast<const Gpu *>(state)->description.c_str();
}

void gpu_load(void *state, const void *rows) {
    run_phase(state, [=](Gpu &gpu) {
        check(cudaMemcpy(gpu.children.words.get(), rows, gpu.row_bytes(), cudaMemcpyHostToDevice),
              "copying to the GPU");
        check(cudaMemset(gpu.children.costs.get(), 0, gpu.cost_bytes()), "clearing GPU memory");
    });
}

void gpu_spawn(void *state, int first_starter) {
    run_phase(state, [=](Gpu &gpu) { gpu.method->spawn(first_starter, gpu.children.view()); });
}

void gpu_breed(void *state, int generation) {
    run_phase(state, [=](Gpu &gpu) {
        gpu.method->breed(generation, gpu.parents.view(), gpu.children.view());
    });
}

void gpu_fetch_migrants(void *state, int generation) {
    run_phase(state, [=](Gpu &gpu) {
        fetch_migrants(gpu.shard, generation, gpu.parents.view(), gpu.island_order.get(),
                       gpu.children.view());
    });
}

void gpu_score(void *state) {
    run_phase(state, [](Gpu &gpu) { gpu.method->score(gpu.children.view()); });
}

void gpu_select(void *state, ga_survival survival) {
    run_phase(state, [=](Gpu &gpu) {
        gpu.selector.select(survival, gpu.parents.view(), gpu.children.view(),
                            gpu.survivors.view());
        std::swap(gpu.parents, gpu.survivors);
    });
}

const char *gpu_read_best(void *state, int64_t *cost_per_island) {
    return run_phase(state, [=](Gpu &gpu) {
        check(cudaMemcpy2D(cost_per_island, sizeof(int64_t), gpu.parents.costs.get(),
                           size_t(gpu.shard.size) * sizeof(int64_t), sizeof(int64_t),
                           size_t(gpu.shard.islands), cudaMemcpyDeviceToHost),
              "running on the GPU");
    });
}

const char *gpu_read_parents(void *state, void *rows, int64_t *costs) {
    return run_phase(state, [=](Gpu &gpu) {
        check(cudaMemcpy(rows, gpu.parents.words.get(), gpu.row_bytes(), cudaMemcpyDeviceToHost),
              "running on the GPU");
        check(cudaMemcpy(costs, gpu.parents.costs.get(), gpu.cost_bytes(), cudaMemcpyDeviceToHost),
              "running on the GPU");
    });
}

int64_t gpu_take_evaluations(void *state) {
    int64_t count = 0;
    run_phase(state, [&](Gpu &gpu) { count = gpu.method->take_evaluations(); });
    return count;
}

// Exists only to ask whether this build holds code that the GPU can run.
__global__ void probe() {}

constexpr ga_backend backend = {gpu_open,           gpu_close,        gpu_describe,
                                gpu_load,           gpu_spawn,        gpu_breed,
                                gpu_fetch_migrants, gpu_score,        gpu_select,
                                gpu_read_best,      gpu_read_parents, gpu_take_evaluations};

} // namespace

bool kernels_can_wait() {
    static thread_local const bool can = [] {
        cudaFuncAttributes attributes{};

        return cudaFuncGetAttributes(&attributes, probe) == cudaSuccess &&
               attributes.ptxVersion >= 90;
    }();
    return can;
}

} // namespace gapipe

const ga_backend *ga_find_cuda_backend(int shard, char fault[GA_FAULT_SIZE]) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        snprintf(fault, GA_FAULT_SIZE, "no NVIDIA driver is installed");
        return nullptr;
    }
    cudaFuncAttributes attributes{};
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count); // an error, never 0, if none is visible
    if (status == cudaSuccess)
        status = cudaSetDevice(shard % count);
    if (status == cudaSuccess)
        status = cudaFuncGetAttributes(&attributes, gapipe::probe);
    if (status == cudaSuccess)
        return &gapipe::backend;
    snprintf(fault, GA_FAULT_SIZE, "%s", cudaGetErrorString(status));
    return nullptr;
}
