// How one algorithm makes and scores the rows of one kind of problem on the GPU: the twin of
// cpu/method.h. Each phase covers the whole shard, is queued on the default stream, and may throw.
#ifndef GA_CUDA_METHOD_CUH
#define GA_CUDA_METHOD_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

class Method {
  public:
    virtual ~Method() = default;

    // Row i of each island is starter first_starter + i, at generation 0.
    virtual void spawn(int first_starter, ga_rows children) = 0;
    virtual void breed(int generation, ga_rows parents, ga_rows children) = 0;

    // Rows that were loaded from the host come with costs of zero.
    virtual void score(ga_rows children) = 0;

    virtual int64_t take_evaluations() {
        return 0;
    }
};

template <class Kind>
std::unique_ptr<Method> open_method(const ga_backend_config &config, const cudaDeviceProp &device) {
    return std::make_unique<Kind>(config, device);
}

} // namespace gapipe

// Define one as {gapipe::open_method<Kind>}.
struct ga_cuda_method {
    std::unique_ptr<gapipe::Method> (*open)(const ga_backend_config &config,
                                            const cudaDeviceProp &device);
};

#endif
