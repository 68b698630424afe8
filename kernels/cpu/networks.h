/* Comparator networks on vectors, so on every lane at once. Each is unrolled for sizes that are
 * constants, and keeps its rows in registers. All comparators point upwards, so a network is cut
 * to size by leaving out those that touch a row beyond either end. */
#ifndef GA_CPU_NETWORKS_H
#define GA_CPU_NETWORKS_H

#include "kernels/cpu/vector.h"

/* Two runs fill 32 registers. With 16, the spills still cost less than another pass would. */
enum { GA_LONGEST_RUN = 16 };

/* Sorts up to 16 adjacent rows by the smallest network known for 16: Green's, of 60 comparators. */
GA_OP void ga_sort_rows(const ga_ints *from, ga_ints *to, int count, enum ga_keys keys) {
    // clang-format off
    static const struct { int low, high; } pairs[] = {
        {0, 1}, {2, 3}, {0, 2}, {1, 3}, {4, 5}, {6, 7}, {4, 6}, {5, 7},
        {0, 4}, {1, 5}, {2, 6}, {3, 7},
        {8, 9}, {10, 11}, {8, 10}, {9, 11}, {12, 13}, {14, 15}, {12, 14}, {13, 15},
        {8, 12}, {9, 13}, {10, 14}, {11, 15},
        {0, 8}, {7, 15}, {1, 9}, {2, 10}, {3, 11}, {4, 12}, {5, 13}, {6, 14},
        {5, 10}, {6, 9}, {3, 12}, {13, 14}, {7, 11}, {1, 2}, {4, 8},
        {1, 4}, {7, 13}, {2, 8}, {11, 14},
        {2, 4}, {5, 6}, {9, 10}, {11, 13}, {3, 8}, {7, 12},
        {6, 8}, {10, 12}, {3, 5}, {7, 9},
        {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12},
        {6, 7}, {8, 9},
    };
    // clang-format on
    ga_ints v[16];
    unsigned loaded = 0;
    GA_UNROLL
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        int low = pairs[i].low;
        int high = pairs[i].high;
        if (high >= count)
            continue;
        if (!(loaded >> low & 1))
            v[low] = ga_load(from + low);
        if (!(loaded >> high & 1))
            v[high] = ga_load(from + high);
        loaded |= 1U << low | 1U << high;
        ga_order(&v[low], &v[high], keys);
    }
    GA_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = v[i];
}

/* Two sorted runs, one after the other, whose rows lie `stride` apart. */
struct ga_runs {
    ga_ints *from, *to;
    ptrdiff_t stride;
    int length; /* of each */
    enum ga_keys keys;
};

GA_OP void ga_order_in_runs(struct ga_runs runs, ga_ints *v, int low, int high) {
    if (high < 2 * runs.length)
        ga_order(&v[low], &v[high], runs.keys);
}

/* Completes the merge of rows first, first + step, ..., given those of its two alternating halves.
 * Counted from where the runs meet, rows at odd places are ordered with the next. */
GA_OP void ga_interleave(struct ga_runs runs, ga_ints *v, int first, int step) {
    GA_UNROLL
    for (int i = first; i < 2 * runs.length; i += step)
        if ((i - runs.length) & step)
            ga_order_in_runs(runs, v, i, i + step);
}

/* Loads and merges every eighth row. */
GA_OP void ga_merge_eighth(struct ga_runs runs, ga_ints *v, int first) {
    ga_ints *row = ga_step(runs.from, first, runs.stride);
    GA_UNROLL
    for (int i = first; i < 2 * runs.length; i += 8, row = ga_step(row, 8, runs.stride))
        v[i] = ga_load(row);
    ga_interleave(runs, v, first, 16);
    ga_interleave(runs, v, first + 8, 16);
    ga_interleave(runs, v, first, 8);
}

GA_OP void ga_merge_quarter(struct ga_runs runs, ga_ints *v, int first) {
    ga_merge_eighth(runs, v, first);
    ga_merge_eighth(runs, v, first + 4);
    ga_interleave(runs, v, first, 4);
}

GA_OP void ga_merge_half(struct ga_runs runs, ga_ints *v, int first) {
    ga_merge_quarter(runs, v, first);
    ga_merge_quarter(runs, v, first + 2);
    ga_interleave(runs, v, first, 2);
}

/* Batcher's odd-even merge, depth first, so that few rows are live at a time. */
GA_OP void ga_merge_runs(struct ga_runs runs) {
    ga_ints v[2 * GA_LONGEST_RUN];
    ga_merge_half(runs, v, 0);
    ga_merge_half(runs, v, 1);
    ga_ints *row = runs.to;
    GA_UNROLL
    for (int i = 0; i < 2 * runs.length; i++, row = ga_step(row, 1, runs.stride)) {
        if ((i - runs.length) & 1)
            ga_order_in_runs(runs, v, i, i + 1);
        *row = v[i];
    }
}

GA_OP void ga_sort_two_runs(ga_ints *x, int run, enum ga_keys keys) {
    ga_ints sorted[2 * GA_LONGEST_RUN];
    ga_sort_rows(x, sorted, run, keys);
    ga_sort_rows(x + run, sorted + run, run, keys);
    ga_merge_runs((struct ga_runs){sorted, x, 1, run, keys});
}

/* The first stages of a long odd-even merge. Seen as a table of this many columns, its two sorted
 * halves are two runs in each column. */
GA_OP void ga_merge_columns(ga_ints *x, ptrdiff_t columns, int run, enum ga_keys keys) {
    for (ga_ints *column = x; column < x + columns; column++)
        ga_merge_runs((struct ga_runs){column, column, columns, run, keys});
}

/* One block of a sweep. Rows 1 to block / 2 - 1 of the window come from the block before. */
GA_OP void ga_sweep_block(ga_ints *window, ga_ints *x, ptrdiff_t stride, int block, bool last,
                          enum ga_keys keys) {
    int reach = last ? block : block + block / 2;
    ga_ints *row = ga_step(x, block / 2, stride);
    GA_UNROLL
    for (int i = block / 2; i < reach; i++, row = ga_step(row, 1, stride))
        window[i] = ga_load(row);
    GA_UNROLL
    for (int halvings = 1; halvings <= __builtin_ctz((unsigned)block); halvings++) {
        int step = block >> halvings;
        GA_UNROLL
        for (int i = 0; i < block; i++)
            if (i & step && i + step < reach)
                ga_order(&window[i], &window[i + step], keys);
    }
    GA_UNROLL
    for (int i = 1; i < ga_min(block + 1, reach); i++) {
        x = ga_step(x, 1, stride);
        *x = window[i];
    }
    GA_UNROLL
    for (int i = block + 1; i < reach; i++)
        window[i - block] = window[i];
}

/* The last stages of a long odd-even merge, those that span fewer than `block` rows, in one sweep
 * with a sliding window. It covers the blocks that start below `end`. */
GA_OP void ga_sweep(ga_ints *x, const ga_ints *end, ptrdiff_t stride, int block,
                    enum ga_keys keys) {
    ga_ints window[16 + 16 / 2];
    GA_UNROLL
    for (int i = 1; i < block / 2; i++)
        window[i] = x[i * stride];
    for (; end - x > block * stride; x += block * stride)
        ga_sweep_block(window, x, stride, block, false, keys);
    ga_sweep_block(window, x, stride, block, true, keys);
}

/* The first log2(radix) stages of a bitonic merge of `size` rows, which are bitonic or, if
 * `mirrored`, two ascending halves. */
GA_OP void ga_split_bitonic(ga_ints *x, ptrdiff_t size, int radix, bool mirrored,
                            enum ga_keys keys) {
    ptrdiff_t stride = size / radix;
    int half = radix / 2;
    for (ptrdiff_t column = 0; column < stride; column++) {
        ga_ints *low = x + column;
        ga_ints *high = x + size / 2 + (mirrored ? stride - 1 - column : column);
        ga_ints v[16];
        GA_UNROLL
        for (int i = 0; i < half; i++) {
            v[i] = ga_load(low + i * stride);
            v[half + i] = ga_load(high + i * stride);
        }
        GA_UNROLL
        for (int halvings = 1; halvings <= __builtin_ctz((unsigned)radix); halvings++) {
            int flip = mirrored && halvings == 1 ? radix - 1 : radix >> halvings;
            GA_UNROLL
            for (int i = 0; i < radix; i++)
                if (i < (i ^ flip))
                    ga_order(&v[i], &v[i ^ flip], keys);
        }
        GA_UNROLL
        for (int i = 0; i < half; i++) {
            low[i * stride] = v[i];
            high[i * stride] = v[half + i];
        }
    }
}

#endif
