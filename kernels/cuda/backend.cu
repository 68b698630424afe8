// The CUDA back end's state, and its boundary with C. Phases are queued on the default stream.
#include <cstdio>
#include <utility>

#include "kernels/cuda/constraints.cuh"
#include "kernels/cuda/offspring.cuh"
#include "kernels/cuda/scorer.cuh"
#include "kernels/cuda/survival.cuh"

namespace gapipe {
namespace {

struct BroodMemory {
    DeviceArray<float> genes;
    DeviceArray<int64_t> costs;

    BroodMemory(int individuals, int gene_count)
        : genes(ga_row(individuals, gene_count)), costs(size_t(individuals)) {}

    Brood view() const {
        return {genes.get(), costs.get()};
    }
};

struct Gpu {
    ga_shard shard;
    int individuals;
    BroodMemory parents, children, survivors;
    DeviceArray<uint64_t> wheels;
    DeviceArray<int> island_order;
    Constraints constraints;
    Scorer scorer;
    Selector selector;
    Workspace workspace;
    std::string description;
    char fault[GA_FAULT_SIZE] = "";

    Gpu(const ga_backend_config &config, const cudaDeviceProp &device, int number)
        : shard(config.shard), individuals(shard.islands * shard.size),
          parents(individuals, shard.genes), children(individuals, shard.genes),
          survivors(individuals, shard.genes), wheels(size_t(individuals) + 1),
          island_order(size_t(shard.islands)), constraints(*config.objective, shard),
          scorer(*config.objective, shard.genes, individuals, device), selector(shard),
          description("gpu " + std::to_string(number) + " (" + device.name + ")") {
        check(cudaMemset(wheels.get(), 0, sizeof(uint64_t)), "clearing GPU memory");
    }

    size_t gene_bytes() const {
        return ga_row(individuals, shard.genes) * sizeof(float);
    }

    size_t cost_bytes() const {
        return size_t(individuals) * sizeof(int64_t);
    }
};

// Runs a phase unless one has failed already; returns the first failure, if any.
template <class Phase>
const char *attempt(void *state, Phase phase) {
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
    try {
        cudaDeviceProp device{};
        int number = 0;
        check(cudaGetDevice(&number), "opening the GPU");
        check(cudaGetDeviceProperties(&device, number), "opening the GPU");
        return new Gpu(*config, device, number);
    } catch (const std::exception &failure) {
        snprintf(fault, GA_FAULT_SIZE, "%s", failure.what());
        return nullptr;
    }
}

void gpu_close(void *state) {
    delete static_cast<Gpu *>(state);
}

const char *gpu_describe(const void *state) {
    return static_cast<const Gpu *>(state)->description.c_str();
}

void gpu_load(void *state, const float *genes) {
    attempt(state, [=](Gpu &gpu) {
        check(cudaMemcpy(gpu.children.genes.get(), genes, gpu.gene_bytes(), cudaMemcpyHostToDevice),
              "copying to the GPU");
        check(cudaMemset(gpu.children.costs.get(), 0, gpu.cost_bytes()), "clearing GPU memory");
    });
}

void gpu_spawn(void *state, int first_starter) {
    attempt(state, [=](Gpu &gpu) { spawn(gpu.shard, first_starter, gpu.children.view()); });
}

void gpu_breed(void *state, int generation) {
    attempt(state, [=](Gpu &gpu) {
        breed(gpu.shard, generation, gpu.parents.view(), gpu.wheels.get(), gpu.children.view());
    });
}

void gpu_fetch_migrants(void *state, int generation) {
    attempt(state, [=](Gpu &gpu) {
        fetch_migrants(gpu.shard, generation, gpu.parents.view(), gpu.island_order.get(),
                       gpu.children.view());
    });
}

void gpu_build_wheels(void *state) {
    attempt(state, [](Gpu &gpu) {
        build_wheels(gpu.shard, gpu.parents.costs.get(), gpu.wheels.get(), gpu.workspace);
    });
}

void gpu_score(void *state) {
    attempt(state, [](Gpu &gpu) {
        gpu.constraints.apply(gpu.children.view());
        gpu.scorer.score(gpu.children.view());
    });
}

void gpu_select(void *state, ga_survival survival) {
    attempt(state, [=](Gpu &gpu) {
        gpu.selector.select(survival, gpu.parents.view(), gpu.children.view(), gpu.survivors.view(),
                            gpu.workspace);
        std::swap(gpu.parents, gpu.survivors);
    });
}

const char *gpu_read_best(void *state, int64_t *cost_per_island) {
    return attempt(state, [=](Gpu &gpu) {
        check(cudaMemcpy2D(cost_per_island, sizeof(int64_t), gpu.parents.costs.get(),
                           size_t(gpu.shard.size) * sizeof(int64_t), sizeof(int64_t),
                           size_t(gpu.shard.islands), cudaMemcpyDeviceToHost),
              "running on the GPU");
    });
}

const char *gpu_read_parents(void *state, float *genes, int64_t *costs) {
    return attempt(state, [=](Gpu &gpu) {
        check(cudaMemcpy(genes, gpu.parents.genes.get(), gpu.gene_bytes(), cudaMemcpyDeviceToHost),
              "running on the GPU");
        check(cudaMemcpy(costs, gpu.parents.costs.get(), gpu.cost_bytes(), cudaMemcpyDeviceToHost),
              "running on the GPU");
    });
}

// Exists only to ask whether this build holds code that the GPU can run.
__global__ void probe() {}

constexpr ga_backend backend = {gpu_open,  gpu_close,  gpu_describe,       gpu_load,
                                gpu_spawn, gpu_breed,  gpu_fetch_migrants, gpu_build_wheels,
                                gpu_score, gpu_select, gpu_read_best,      gpu_read_parents};

} // namespace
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
