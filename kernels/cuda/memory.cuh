// Device memory, and what a job that does not fit would need.
#ifndef GA_CUDA_MEMORY_CUH
#define GA_CUDA_MEMORY_CUH

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace gapipe {

inline void check(cudaError_t status, const char *doing) {
    if (status != cudaSuccess)
        throw std::runtime_error(std::string(doing) + ": " + cudaGetErrorString(status));
}

// While one exists, requests for memory that cannot be met get null pointers and are only added up,
// so that `settle` can name the whole need.
class MemoryDemand {
  public:
    MemoryDemand() {
        size_t total = 0;
        check(cudaMemGetInfo(&free_bytes_, &total), "opening the GPU");
        current = this;
    }

    MemoryDemand(const MemoryDemand &) = delete;
    MemoryDemand &operator=(const MemoryDemand &) = delete;

    ~MemoryDemand() {
        current = nullptr;
    }

    static void *take(size_t bytes) {
        void *memory = nullptr;
        if (!current) {
            check(cudaMalloc(&memory, bytes), "taking GPU memory");
            return memory;
        }
        current->bytes_ += bytes;
        current->unmet_ = current->unmet_ || current->bytes_ > current->free_bytes_ ||
                          cudaMalloc(&memory, bytes) != cudaSuccess;
        return memory;
    }

    void settle(const char *advice) const {
        if (!unmet_)
            return;
        cudaGetLastError(); // a failed request must not be blamed on later work
        throw std::runtime_error("this needs " + std::to_string((bytes_ >> 20) + 1) +
                                 " MiB of GPU memory, and " + std::to_string(free_bytes_ >> 20) +
                                 " MiB are free; " + advice);
    }

  private:
    static inline thread_local MemoryDemand *current = nullptr;
    size_t bytes_ = 0;
    size_t free_bytes_ = 0;
    bool unmet_ = false;
};

// The caller deletes the result. Its constructor may fill device memory only through DeviceArray.
template <class T, class... Arguments>
T *make_if_it_fits(const char *advice, const Arguments &...arguments) {
    MemoryDemand demand;
    auto made = std::make_unique<T>(arguments...);
    demand.settle(advice);
    return made.release();
}

template <class T>
class DeviceArray {
  public:
    DeviceArray() = default;

    explicit DeviceArray(size_t count)
        : memory_(count ? static_cast<T *>(MemoryDemand::take(count * sizeof(T))) : nullptr) {}

    // A copy, which is null if `values` is.
    DeviceArray(const T *values, size_t count) : DeviceArray(values ? count : 0) {
        upload(values, count);
    }

    explicit DeviceArray(const std::vector<T> &values)
        : DeviceArray(values.data(), values.size()) {}

    void upload(const T *values, size_t count) {
        if (memory_)
            check(cudaMemcpy(get(), values, count * sizeof(T), cudaMemcpyHostToDevice),
                  "copying to the GPU");
    }

    T *get() const {
        return memory_.get();
    }

  private:
    struct Release {
        void operator()(T *memory) const {
            cudaFree(memory);
        }
    };
    std::unique_ptr<T, Release> memory_;
};

} // namespace gapipe

#endif
