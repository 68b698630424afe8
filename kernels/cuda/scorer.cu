#include "kernels/cuda/scorer.cuh"

#include <algorithm>
#include <utility>

#include "kernels/cuda/score_kernels.cuh"

namespace gapipe {
namespace {

constexpr int fewest_rows = 16;
constexpr size_t most_shared_bytes = 44 << 10; // under the 48 KiB that any block may have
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
    for (int row = 0; set.row_weights && row < padded_rows; row++)
        tables.push_back(row < set.rows ? set.row_weights[row] : 0.0F);
}

template <class Key, int Held, int Lanes, int Together>
void launch_in_warps(ScoreBatch batch, int set_count) {
    const size_t threads = ga_row(ga_divide_up(batch.genome_count, Together), Lanes);
    for (; set_count > 0; set_count -= most_grid_rows, batch.sets += most_grid_rows) {
        const dim3 grid(blocks_for(threads, warp_kernel_threads),
                        unsigned(std::min(set_count, most_grid_rows)));
        score_in_warps<Key, Held, Lanes, Together><<<grid, warp_kernel_threads>>>(batch);
    }
}

template <class Key, int Lanes = 1>
void score_small(ScoreBatch batch, int set_count, int rows, bool in_pairs) {
    if constexpr (Lanes < warp_size)
        if (rows > Lanes * most_held)
            return score_small<Key, 2 * Lanes>(batch, set_count, rows, in_pairs);
    if (rows == fewest_rows)
        return launch_in_warps<Key, fewest_rows, 1, 1>(batch, set_count);
    if constexpr (!is_wide<Key>) // a pair's wide keys would not fit the registers
        if (in_pairs)
            return launch_in_warps<Key, most_held, Lanes, 2>(batch, set_count);
    launch_in_warps<Key, most_held, Lanes, 1>(batch, set_count);
}

} // namespace

Scorer::Scorer(const ga_dispersion &objective, int genes, int genome_count,
               const cudaDeviceProp &device)
    : genes_(genes), genome_count_(genome_count), multiprocessors_(device.multiProcessorCount) {
    std::vector<const ga_dispersion_set *> sets(size_t(objective.set_count), nullptr);
    for (size_t i = 0; i < sets.size(); i++)
        sets[i] = &objective.sets[i];
    std::stable_sort(sets.begin(), sets.end(), [](const auto *a, const auto *b) {
        return std::pair(!a->row_weights, a->rows) < std::pair(!b->row_weights, b->rows);
    });

    for (size_t i = 0; i < sets.size(); i++) {
        const bool weighted = sets[i]->row_weights != nullptr;
        if (classes_.empty() || classes_.back().weighted != weighted ||
            classes_.back().power_of_two != size_class_of(*sets[i]))
            classes_.push_back({weighted, size_class_of(*sets[i]), int(i)});
        SizeClass &size_class = classes_.back();
        size_class.set_count++;
        size_class.most_rows = padded_rows_of(*sets[i]);
        size_class.most_columns = std::max(size_class.most_columns, sets[i]->columns);
    }
    upload(sets);
    plan_spills(device);
}

void Scorer::plan_spills(const cudaDeviceProp &device) {
    size_t most_bytes = 0;
    for (SizeClass &size_class : classes_) {
        const size_t bytes =
            size_t(size_class.most_rows) * (size_class.weighted ? sizeof(WideKey) : sizeof(int));
        if (bytes <= most_shared_bytes)
            continue;
        // A second block on each multiprocessor pays only while all their rows stay in the cache.
        const bool cached = 4 * bytes * size_t(multiprocessors_) <= size_t(device.l2CacheSize);
        size_class.spilling_blocks = multiprocessors_ * (cached ? 2 : 1);
        most_bytes = std::max(most_bytes, bytes * size_t(size_class.spilling_blocks));
    }
    if (most_bytes > 0)
        spill_ = DeviceArray<char>(most_bytes);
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
        const int padded_rows = padded_rows_of(*set);
        const float *weights = table + ga_row(padded_rows, set->columns + 1);
        on_device.push_back({reinterpret_cast<const float4 *>(table),
                             reinterpret_cast<const float4 *>(weights), genes, set->cost_factor,
                             set->total_weight, set->rows, padded_rows, set->columns});
        table = set->row_weights ? weights + padded_rows : weights;
        genes += set->columns;
    }
    sets_ = DeviceArray<DeviceSet>(on_device);
}

template <class Key>
void Scorer::score_class(const SizeClass &size_class, Brood children) const {
    const ScoreBatch batch{sets_.get() + size_class.first_set, children.genes, children.costs,
                           genome_count_, genes_};
    const size_t jobs = ga_row(size_class.set_count, genome_count_);
    const int rows = size_class.most_rows;
    if (rows <= chunk_rows) {
        // Pairs halve the table's traffic but also the threads: worth it on wide tables, given
        // enough work to fill the chip.
        const size_t threads = jobs * size_t(rows) / most_held;
        const bool in_pairs =
            size_class.most_columns >= 8 && threads >= ga_row(multiprocessors_, 1024);
        return score_small<Key>(batch, size_class.set_count, rows, in_pairs);
    }
    const bool spills = size_class.spilling_blocks > 0;
    // Equal shares: ten chunks take five warps, not eight.
    const int chunks = rows / chunk_rows;
    const int warps = ga_divide_up(chunks, ga_divide_up(chunks, block_kernel_threads / warp_size));
    const size_t blocks = std::min(jobs, size_t(spills ? size_class.spilling_blocks : INT_MAX));
    score_in_blocks<<<unsigned(blocks), unsigned(warps * warp_size),
                      spills ? 0 : size_t(rows) * sizeof(Key)>>>(
        batch, size_class.set_count, spills ? reinterpret_cast<Key *>(spill_.get()) : nullptr,
        rows);
}

void Scorer::score(Brood children) const {
    for (const SizeClass &size_class : classes_) {
        if (size_class.weighted)
            score_class<WideKey>(size_class, children);
        else
            score_class<int>(size_class, children);
    }
}

} // namespace gapipe
