// Lays out the tables of all datasets in one array, as device_set.cuh describes.
#ifndef GA_CUDA_TABLE_WRITER_CUH
#define GA_CUDA_TABLE_WRITER_CUH

#include "kernels/cuda/device_set.cuh"
#include "kernels/cuda/score_plan.cuh"

namespace gapipe {

class TableWriter {
  public:
    void start_class(Shape shape) {
        shape_ = shape;
        class_start_ = cells_.size();
        slot_ = 0;
    }

    // The next dataset's table starts at this cell, and at this slot from there.
    size_t next_table() const {
        return class_start_ + slot_ / warp_size * ga_row(warp_size, shape_.held);
    }

    int next_slot() const {
        return int(slot_ % warp_size);
    }

    // Which thread gets which row does not matter to a sort.
    void append(const ga_dispersion_set &set, int chunks) {
        const int columns = set.columns + (set.row_weights ? 2 : 1);
        for (int chunk = 0; chunk < chunks; chunk++)
            for (int column = 0; column < columns; column++)
                for (int lane = 0; lane < shape_.lanes; lane++)
                    append_slot(set, (chunk * shape_.lanes + lane) * shape_.held, column);
    }

    const std::vector<float> &cells() const {
        return cells_;
    }

  private:
    static float cell_of(const ga_dispersion_set &set, int row, int column) {
        if (row >= set.rows)
            return column == 0 ? INFINITY : 0.0F;
        return column > set.columns ? set.row_weights[row]
                                    : set.table[ga_row(row, set.columns + 1) + size_t(column)];
    }

    void append_slot(const ga_dispersion_set &set, int first_row, int column) {
        if (next_slot() == 0)
            cells_.resize(cells_.size() + ga_row(warp_size, shape_.held));
        float *slot = &cells_[class_start_ + 4 * slot_start(slot_++, shape_.held)];
        for (int i = 0; i < shape_.held; i++)
            slot[i / 4 * 4 * warp_size + i % 4] = cell_of(set, first_row + i, column);
    }

    std::vector<float> cells_;
    Shape shape_{};
    size_t class_start_ = 0;
    size_t slot_ = 0;
};

} // namespace gapipe

#endif
