/* Compiled once per instruction set. Scoring puts one genome in each vector lane. */
#include <float.h>

#include "kernels/cpu/lane_sort.h"

static void breed(const struct ga_operators *ops, const struct ga_island *island, int first,
                  int end, float *children) {
    for (int i = first; i < end; i++)
        ga_breed(ops, island, i, (struct ga_team){0, 1}, children + ga_row(i, island->genes));
}

static void find_residuals(const struct ga_dispersion_set *set, const float *genes, ga_ints *x) {
    const float *cells = set->table;
    const int *column_genes = set->column_genes;
    int columns = set->columns;
    for (int row = 0; row < set->rows; row += GA_TILE_ROWS) {
        ga_floats residual[GA_TILE_ROWS];
        GA_UNROLL
        for (int i = 0; i < GA_TILE_ROWS; i++)
            residual[i] = ga_splat(*cells++);
        for (int column = 0; column < columns; column++) {
            ga_floats gene = *(const ga_floats *)(genes + ga_row(column_genes[column], GA_BATCH));
            GA_UNROLL
            for (int i = 0; i < GA_TILE_ROWS; i++)
                residual[i] = ga_fused(gene, ga_splat(*cells++), residual[i]);
        }
        GA_UNROLL
        for (int i = 0; i < GA_TILE_ROWS; i++)
            x[row + i] = ga_nearest(residual[i]);
    }
}

/* Row k and its mirror have opposite weights, rows - 1 - 2k, and the running sum of a running sum
 * applies weights that fall evenly, so nothing is multiplied. Gaps are never negative, which lets
 * a 64-bit lane take an even or an odd 32-bit lane by a mask or a shift. */
static void add_costs(const struct ga_dispersion_set *set, const ga_ints *sorted, int64_t *costs) {
    ga_longs gaps[2] = {{0}, {0}};
    ga_longs ramps[2] = {{0}, {0}};
    int rows = set->rows;
    for (int k = 0; k < rows / 2; k++) {
        ga_longs gap = (ga_longs)(sorted[rows - 1 - k] - sorted[k]);
        gaps[0] += gap & UINT32_MAX;
        gaps[1] += gap >> 32;
        ramps[0] += gaps[0];
        ramps[1] += gaps[1];
    }
    for (int lane = 0; lane < GA_LANES; lane++) {
        uint64_t pair_sum = 2 * ramps[lane % 2][lane / 2];
        if (rows % 2 == 0)
            pair_sum -= gaps[lane % 2][lane / 2];
        costs[lane] += ga_dispersion_cost((int64_t)pair_sum, set->cost_factor);
    }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "even lanes are taken as low halves");

/* A wide key is the residual plus this, above the bits of the weight: always a positive double. */
static const uint64_t residual_bias = 1 << 30;

/* For the even lanes or for the odd ones. */
static void make_keys(const struct ga_dispersion_set *set, const ga_ints *residuals, int parity,
                      ga_longs *keys) {
    for (int row = 0; row < set->rows; row++) {
        uint32_t weight = 0;
        memcpy(&weight, &set->row_weights[row], sizeof weight);
        keys[row] =
            ((ga_longs)residuals[row] >> 32 * parity << 32) + (residual_bias << 32 | weight);
    }
}

/* Sums ga_weighted_share. Vectors lack conversions of 64 bits, so bits are moved: from 2^52 to 2^53
 * a double's low bits are a whole number, and a float differs only in its fields' widths. */
static ga_longs sum_shares(const struct ga_dispersion_set *set, const ga_longs *sorted) {
    const ga_doubles whole = (ga_doubles){0} + 0x1.8p52;
    const uint64_t exponent_shift = (uint64_t)(DBL_MAX_EXP - FLT_MAX_EXP) << 52;
    ga_doubles balance = (ga_doubles){0} - set->total_weight;
    ga_longs sum = {0};
    for (int k = 0; k < set->rows; k++) {
        ga_doubles residual =
            (ga_doubles)((sorted[k] >> 32) + ((ga_longs)whole - residual_bias)) - whole;
        ga_doubles weight = (ga_doubles)((sorted[k] << 32 >> 3) + exponent_shift);
        sum += (ga_longs)(residual * (weight * (balance + weight)) + whole) - (ga_longs)whole;
        balance += weight + weight;
    }
    return sum;
}

static void add_weighted_costs(const struct ga_dispersion_set *set, ga_ints *residuals,
                               int64_t *costs) {
    ga_ints *keys = residuals + set->rows;
    for (int parity = 0; parity < 2; parity++) {
        make_keys(set, residuals, parity, (ga_longs *)keys);
        ga_sort_lanes(keys, set->rows, GA_WIDE_KEYS);
        ga_longs sums = sum_shares(set, (ga_longs *)keys);
        for (int lane = parity; lane < GA_LANES; lane += 2)
            costs[lane] += ga_dispersion_cost((int64_t)sums[lane / 2], set->cost_factor);
    }
}

static void score(const struct ga_dispersion_set *set, const float *genes, int count, void *scratch,
                  int64_t *costs) {
    for (int first = 0; first < count; first += GA_LANES) {
        find_residuals(set, genes + first, scratch);
        if (set->row_weights) {
            add_weighted_costs(set, scratch, costs + first);
        } else {
            ga_sort_lanes(scratch, set->rows, GA_NARROW_KEYS);
            add_costs(set, scratch, costs + first);
        }
    }
}

#if defined(GA_FOR_AVX512)
const struct ga_simd_kernels ga_simd_avx512 = {"avx512", breed, score};
#elif defined(GA_FOR_AVX2)
const struct ga_simd_kernels ga_simd_avx2 = {"avx2", breed, score};
#else
const struct ga_simd_kernels ga_simd_portable = {"portable", breed, score};
#endif
