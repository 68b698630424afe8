// The minimiser, for batches that are on the GPU already.
#ifndef GA_CUDA_RELAX_CUH
#define GA_CUDA_RELAX_CUH

#include "kernels/cuda/device.cuh"
#include "kernels/relax.h"

namespace gapipe {

class Relaxer {
  public:
    Relaxer(const ga_mm_model *models, int model_count, const cudaDeviceProp &device);

    void queue(const ga_relax_batch &batch) const;

  private:
    void upload_models(std::vector<ga_mm_model> models);
    void allow_shared_memory() const;
    void plan(const cudaDeviceProp &device);

    size_t floats_ = 0; // of the largest workspace
    size_t shared_bytes_ = 0;
    int blocks_ = 0;
    DeviceArray<char> tables_;
    DeviceArray<ga_mm_model> models_;
    DeviceArray<int> next_task_;
    DeviceArray<float> spill_;
};

} // namespace gapipe

#endif
