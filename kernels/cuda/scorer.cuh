// Scores genomes on the GPU, with one launch for each class of dataset sizes.
#ifndef GA_CUDA_SCORER_CUH
#define GA_CUDA_SCORER_CUH

#include "kernels/cuda/device.cuh"

namespace gapipe {

struct DeviceSet {
    const float4 *table;       // chunk by chunk, each column by column
    const float4 *row_weights; // if it has any
    const int *column_genes;
    double cost_factor;
    double total_weight;
    int rows;
    int padded_rows;
    int columns;
};

class Scorer {
  public:
    Scorer(const ga_dispersion &objective, int genes, int genome_count,
           const cudaDeviceProp &device);

    // Adds the datasets' costs to children.costs.
    void score(Brood children) const;

  private:
    // Datasets whose rows round up to the same power of two, and have weights or not.
    struct SizeClass {
        bool weighted = false;
        int power_of_two = 0;
        int first_set = 0;
        int set_count = 0;
        int most_rows = 0; // with padding
        int most_columns = 0;
        int spilling_blocks = 0; // none if the rows fit in shared memory
    };

    void upload(const std::vector<const ga_dispersion_set *> &sets);
    void plan_spills(const cudaDeviceProp &device);
    template <class Key>
    void score_class(const SizeClass &size_class, Brood children) const;

    int genes_;
    int genome_count_;
    int multiprocessors_;
    std::vector<SizeClass> classes_;
    DeviceArray<float> tables_;
    DeviceArray<int> column_genes_;
    DeviceArray<DeviceSet> sets_;
    DeviceArray<char> spill_;
};

} // namespace gapipe

#endif
