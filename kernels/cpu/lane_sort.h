/* Sorts every vector lane on its own with a bitonic network. Stores, not comparisons, limit such a
 * network, so each pass over memory runs up to four stages in registers. All comparators point
 * upwards: padding stays on top, and blocks of nothing but padding are skipped. */
#ifndef GA_CPU_LANE_SORT_H
#define GA_CPU_LANE_SORT_H

#include "kernels/cpu/simd.h"
#include "kernels/cpu/vector.h"

/* One stage on `count` registers: each is ordered against the one whose index differs by `flip`. */
GA_OP void ga_sort_stage(ga_ints *v, int count, int flip, enum ga_keys keys) {
    GA_UNROLL
    for (int i = 0; i < count; i++)
        if (i < (i ^ flip))
            ga_order(&v[i], &v[i ^ flip], keys);
}

/* Sorts runs of `size` registers that are bitonic or, if `mirrored`, two ascending halves. */
GA_OP void ga_merge_registers(ga_ints *v, int count, int size, bool mirrored, enum ga_keys keys) {
    ga_sort_stage(v, count, mirrored ? size - 1 : size / 2, keys);
    if (size >= 16)
        ga_sort_stage(v, count, 4, keys);
    if (size >= 8)
        ga_sort_stage(v, count, 2, keys);
    if (size >= 4)
        ga_sort_stage(v, count, 1, keys);
}

GA_OP void ga_sort_blocks(ga_ints *x, int rows, enum ga_keys keys) {
    for (ga_ints *block = x; block < x + rows; block += GA_SORT_BLOCK) {
        ga_ints v[GA_SORT_BLOCK];
        GA_UNROLL
        for (int i = 0; i < GA_SORT_BLOCK; i++)
            v[i] = block[i];
        ga_merge_registers(v, GA_SORT_BLOCK, 2, true, keys);
        ga_merge_registers(v, GA_SORT_BLOCK, 4, true, keys);
        ga_merge_registers(v, GA_SORT_BLOCK, 8, true, keys);
        ga_merge_registers(v, GA_SORT_BLOCK, 16, true, keys);
        GA_UNROLL
        for (int i = 0; i < GA_SORT_BLOCK; i++)
            block[i] = v[i];
    }
}

/* The first log2(radix) stages of merging each block of `size`. */
GA_OP void ga_merge_pass(ga_ints *x, int rows, int size, int radix, bool mirrored,
                         enum ga_keys keys) {
    ptrdiff_t stride = size / radix;
    ptrdiff_t unchanged = mirrored ? size / 2 : stride;
    for (ga_ints *block = x; x + rows - block > unchanged; block += size) {
        for (ptrdiff_t j = 0; j < stride; j++) {
            ga_ints *low = block + j;
            ga_ints *high = block + size / 2 + (mirrored ? stride - 1 - j : j);
            ga_ints v[GA_SORT_BLOCK];
            GA_UNROLL
            for (int k = 0; k < radix / 2; k++) {
                v[k] = low[k * stride];
                v[radix / 2 + k] = high[k * stride];
            }
            ga_merge_registers(v, radix, radix, mirrored, keys);
            GA_UNROLL
            for (int k = 0; k < radix / 2; k++) {
                low[k * stride] = v[k];
                high[k * stride] = v[radix / 2 + k];
            }
        }
    }
}

/* Merges sorted halves into blocks of `size`. The last pass takes four stages on neighbours; the
 * others take three, because sixteen far-apart rows would fight over one cache set. */
GA_OP void ga_merge_blocks(ga_ints *x, int rows, int size, enum ga_keys keys) {
    int far_stages = __builtin_ctz((unsigned)(size / GA_SORT_BLOCK));
    int radix = 2 << (far_stages - 1) % 3;
    if (radix == 2)
        ga_merge_pass(x, rows, size, 2, true, keys);
    else if (radix == 4)
        ga_merge_pass(x, rows, size, 4, true, keys);
    else
        ga_merge_pass(x, rows, size, 8, true, keys);
    for (size /= radix; size > GA_SORT_BLOCK; size /= 8)
        ga_merge_pass(x, rows, size, 8, false, keys);
    ga_merge_pass(x, rows, GA_SORT_BLOCK, GA_SORT_BLOCK, false, keys);
}

/* x has room for `rows` rounded up to a power of two and to GA_SORT_BLOCK. */
GA_OP void ga_sort_lanes(ga_ints *x, int rows, enum ga_keys keys) {
    int padded = ga_max(ga_power_of_two(rows), GA_SORT_BLOCK);
    const int32_t above_any_key = 0x7FEFFFFF; /* twice over, it is still a finite double */
    for (int i = rows; i < padded; i++)
        x[i] = (ga_ints){0} + above_any_key;
    ga_sort_blocks(x, rows, keys);
    for (int size = 2 * GA_SORT_BLOCK; size <= padded; size *= 2)
        ga_merge_blocks(x, rows, size, keys);
}

#endif
