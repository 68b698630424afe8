// Decides how each dataset is padded, and which datasets share a launch.
#ifndef GA_CUDA_SCORE_PLAN_CUH
#define GA_CUDA_SCORE_PLAN_CUH

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "kernels/cuda/networks.cuh"

namespace gapipe {

// The lengths for which networks are compiled. From 18 rows up, they add at most a third in
// padding.
constexpr std::array<int, 4> held_choices = {warp_size, most_held, 24, 12};
constexpr int least_held_in_teams = 24; // fewer serve only a thread that holds a whole dataset

// Each of `lanes` threads holds `held` rows. A warp sorts one such chunk, and a block several.
struct Shape {
    int held;
    int lanes;
    int chunks;

    int padded_rows() const {
        return held * lanes * chunks;
    }
};

inline Shape shape_for(int rows) {

    Shape best{};
    double least_work = INFINITY;
    for (const int held : held_choices) {
        const int threads = ga_divide_up(rows, held);
        const Shape shape{held, std::min(warp_size, ga_power_of_two(threads)),
                          ga_divide_up(threads, warp_size)};
        // As measured on an H100: other lengths leave threads idle in a merge, and each doubling of
        // the chunks takes another merge. The longest runs pay for no more than two chunks.
        const double work = shape.padded_rows() * (held == warp_size ? 1 : 1.12) *
                            (1 + 0.25 * std::ceil(std::log2(shape.chunks)));
        const bool allowed = (threads == 1 || held >= least_held_in_teams) &&
                             (shape.chunks <= 2 || held < most_held);
        if (allowed && work < least_work) {
            best = shape;
            least_work = work;
        }
    }
    return best;
}

struct SizeClass {
    bool weighted;
    Shape shape; // of its largest member
    std::vector<const ga_dispersion_set *> sets;

    bool in_blocks() const {
        return shape.chunks > 1;
    }

    int most_columns() const {
        int most = 0;
        for (const ga_dispersion_set *set : sets)
            most = std::max(most, set->columns);
        return most;
    }
};

// For small populations, more padding is cheaper than another launch.
inline bool can_absorb(const SizeClass &larger, const SizeClass &smaller, int genome_count) {
    constexpr double rows_per_launch = 1e6;
    const double added = double(larger.shape.padded_rows() - smaller.shape.padded_rows()) *
                         double(smaller.sets.size()) * genome_count;
    return !larger.in_blocks() && larger.weighted == smaller.weighted && added < rows_per_launch;
}

inline std::vector<SizeClass> plan_classes(const ga_dispersion &objective, int genome_count) {
    std::map<std::tuple<bool, int, int>, SizeClass, std::greater<>> by_size;
    for (int i = 0; i < objective.set_count; i++) {
        const ga_dispersion_set &set = objective.sets[i];
        const bool weighted = set.row_weights != nullptr;
        const Shape shape = shape_for(set.rows);
        const int size = shape.held * shape.lanes * ga_power_of_two(shape.chunks);
        SizeClass &size_class =
            by_size.try_emplace({weighted, size, shape.held}, SizeClass{weighted, shape, {}})
                .first->second;
        size_class.shape.chunks = std::max(size_class.shape.chunks, shape.chunks);
        size_class.sets.push_back(&set);
    }
    std::vector<SizeClass> classes;
    for (const auto &[size, next] : by_size) {
        if (classes.empty() || !can_absorb(classes.back(), next, genome_count))
            classes.push_back({next.weighted, next.shape, {}});
        classes.back().sets.insert(classes.back().sets.end(), next.sets.begin(), next.sets.end());
    }
    return classes;
}

} // namespace gapipe

#endif
