#include "kernels/cuda/scorer.cuh"

#include <algorithm>

#include "kernels/cuda/score_kernels.cuh"

namespace gapipe {
namespace {

constexpr int fewest_rows = 16;
constexpr int most_shared_rows = 11 * chunk_rows; // under the 48 KiB that any block may have
constexpr int most_grid_rows = 65535;

int size_class_of(const ga_dispersion_set &set) {
    return std::max(fewest_rows, ga_power_of_two(set.rows));
}

int padded_rows_of(const ga_dispersion_set &set) {
    return set.rows <= chunk_rows ? size_class_of(set)
                                  : ga_divide_up(set.rows, chunk_rows) * chunk_rows;
}

// Which thread gets which row does not matter to a sort. An infinite target becomes INT_MAX.
void append_table(const ga_dispersion_set &set, std::vector<float> &tables) {
    const int padded_rows = padded_rows_of(set);
    const int chunk = std::min(padded_rows, chunk_rows);
    for (int first = 0; first < padded_rows; first += chunk)
        for (int column = 0; column <= set.columns; column++) {
            const float padding = column == 0 ? INFINITY : 0.0F;
            for (int row = first; row < first + chunk; row++)
                tables.push_back(row < set.rows
                                     ? set.table[ga_row(row, set.columns + 1) + size_t(column)]
                                     : padding);
        }
}

template <int Held, int Lanes, int Together>
void launch_in_warps(ScoreBatch batch, int set_count) {
    const size_t threads = ga_row(ga_divide_up(batch.genome_count, Together), Lanes);
    for (; set_count > 0; set_count -= most_grid_rows, batch.sets += most_grid_rows) {
        const dim3 grid(blocks_for(threads, warp_kernel_threads),
                        unsigned(std::min(set_count, most_grid_rows)));
        score_in_warps<Held, Lanes, Together><<<grid, warp_kernel_threads>>>(batch);
    }
}

template <int Lanes = 1>
void score_small(ScoreBatch batch, int set_count, int rows, bool in_pairs) {
    if constexpr (Lanes < warp_size)
        if (rows > Lanes * most_held)
            return score_small<2 * Lanes>(batch, set_count, rows, in_pairs);
    if (rows == fewest_rows)
        launch_in_warps<fewest_rows, 1, 1>(batch, set_count);
    else if (in_pairs)
        launch_in_warps<most_held, Lanes, 2>(batch, set_count);
    else
        launch_in_warps<most_held, Lanes, 1>(batch, set_count);
}

} // namespace

Scorer::Scorer(const ga_dispersion &objective, int genes, int genome_count,
               const cudaDeviceProp &device)
    : genes_(genes), genome_count_(genome_count), multiprocessors_(device.multiProcessorCount) {
    std::vector<const ga_dispersion_set *> sets(size_t(objective.set_count), nullptr);
    for (size_t i = 0; i < sets.size(); i++)
        sets[i] = &objective.sets[i];
    std::stable_sort(sets.begin(), sets.end(),
                     [](const auto *a, const auto *b) { return a->rows < b->rows; });

    for (size_t i = 0; i < sets.size(); i++) {
        if (classes_.empty() || classes_.back().power_of_two != size_class_of(*sets[i]))
            classes_.push_back({size_class_of(*sets[i]), int(i)});
        SizeClass &size_class = classes_.back();
        size_class.set_count++;
        size_class.most_rows = padded_rows_of(*sets[i]);
        size_class.most_columns = std::max(size_class.most_columns, sets[i]->columns);
    }
    upload(sets);
    if (const int most_rows = classes_.back().most_rows; most_rows > most_shared_rows) {
        // A second block on each multiprocessor pays only while all their rows stay in the cache.
        const size_t bytes = ga_row(multiprocessors_, most_rows) * sizeof(int);
        spilling_blocks_ = multiprocessors_ * (4 * bytes <= size_t(device.l2CacheSize) ? 2 : 1);
        spill_ = DeviceArray<int>(ga_row(spilling_blocks_, most_rows));
    }
}

void Scorer::upload(const std::vector<const ga_dispersion_set *> &sets) {
    std::vector<float> tables;
    std::vector<int> column_genes;
    for (const ga_dispersion_set *set : sets) {
        append_table(*set, tables);
        column_genes.insert(column_genes.end(), set->column_genes,
                            set->column_genes + set->columns);
    }
    tables_ = DeviceArray<float>(tables);
    column_genes_ = DeviceArray<int>(column_genes);

    std::vector<DeviceSet> on_device;
    const float *table = tables_.get();
    const int *genes = column_genes_.get();
    for (const ga_dispersion_set *set : sets) {
        on_device.push_back({reinterpret_cast<const float4 *>(table), genes, set->cost_factor,
                             set->rows, padded_rows_of(*set), set->columns});
        table += ga_row(padded_rows_of(*set), set->columns + 1);
        genes += set->columns;
    }
    sets_ = DeviceArray<DeviceSet>(on_device);
}

void Scorer::score_large(const SizeClass &size_class, Brood children) const {
    const ScoreBatch batch{sets_.get() + size_class.first_set, children.genes, children.costs,
                           genome_count_, genes_};
    const int rows = size_class.most_rows;
    const bool spills = rows > most_shared_rows;
    // Equal shares: ten chunks take five warps, not eight.
    const int chunks = rows / chunk_rows;
    const int warps = ga_divide_up(chunks, ga_divide_up(chunks, block_kernel_threads / warp_size));
    const size_t most_blocks = size_t(spills ? spilling_blocks_ : INT_MAX);
    const size_t blocks = std::min(ga_row(size_class.set_count, genome_count_), most_blocks);
    score_in_blocks<<<unsigned(blocks), unsigned(warps * warp_size),
                      spills ? 0 : size_t(rows) * sizeof(int)>>>(
        batch, size_class.set_count, spills ? spill_.get() : nullptr, rows);
}

void Scorer::score(Brood children) const {
    for (const SizeClass &size_class : classes_) {
        if (size_class.most_rows > chunk_rows) {
            score_large(size_class, children);
            continue;
        }
        // Pairs halve the table's traffic but also the threads: worth it on wide tables, given
        // enough work to fill the chip.
        const size_t threads =
            ga_row(genome_count_, size_class.set_count) * size_t(size_class.most_rows) / most_held;
        const bool in_pairs =
            size_class.most_columns >= 8 && threads >= ga_row(multiprocessors_, 1024);
        score_small({sets_.get() + size_class.first_set, children.genes, children.costs,
                     genome_count_, genes_},
                    size_class.set_count, size_class.most_rows, in_pairs);
    }
}

} // namespace gapipe
