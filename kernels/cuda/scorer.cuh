// Scores genomes on the GPU, with one launch for each class of dataset sizes.
#ifndef GA_CUDA_SCORER_CUH
#define GA_CUDA_SCORER_CUH

#include "kernels/cuda/device_set.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/relaxed_scorer.cuh"

namespace gapipe {

struct SizeClass;

class Scorer {
  public:
    Scorer(const ga_dispersion &objective, int genes, int genome_count,
           const cudaDeviceProp &device);

    // Adds the datasets' costs to children.costs.
    void score(Brood children) const;

  private:
    struct Launch {
        void (*kernel)(ScoreBatch);
        Grid grid;
        ScoreBatch batch;
    };

    void upload(const std::vector<SizeClass> &classes);
    void plan_in_warps(const SizeClass &size_class, ScoreBatch batch, const cudaDeviceProp &device);
    void plan_in_blocks(const SizeClass &size_class, ScoreBatch batch,
                        const cudaDeviceProp &device);

    std::vector<Launch> launches_;
    DeviceArray<float> tables_;
    DeviceArray<int> column_genes_;
    DeviceArray<DeviceSet> sets_;
    DeviceArray<char> spill_;
    size_t spill_bytes_ = 0;
    std::unique_ptr<RelaxedScorer> relaxed_;
};

} // namespace gapipe

#endif
