/* Compiled once per instruction set. Scoring puts one genome in each vector lane. */
#include <float.h>

#include "kernels/cpu/lane_breed.h"
#include "kernels/cpu/lane_sort.h"
#include "kernels/cpu/simd.h"

enum { TILES_AT_ONCE = GA_LANES == 16 ? 2 : 1 };

/* Each gene is loaded once for as many tiles as the registers hold. */
GA_OP void find_tiles(const struct ga_dispersion_set *set, const float *genes, int row, int tiles,
                      ga_ints *x) {
    size_t tile_cells = ga_row(set->columns + 1, GA_TILE_ROWS);
    const float *cells = set->table + ga_row(row, set->columns + 1);
    ga_floats residual[TILES_AT_ONCE * GA_TILE_ROWS];
    size_t rows = ga_row(tiles, GA_TILE_ROWS);
    GA_UNROLL
    for (size_t i = 0; i < rows; i++)
        residual[i] = ga_splat(cells[i / GA_TILE_ROWS * tile_cells + i % GA_TILE_ROWS]);
    for (int column = 0; column < set->columns; column++) {
        ga_floats gene = *(const ga_floats *)(genes + ga_row(set->column_genes[column], GA_BATCH));
        cells += GA_TILE_ROWS;
        GA_UNROLL
        for (size_t i = 0; i < rows; i++) {
            float cell = cells[i / GA_TILE_ROWS * tile_cells + i % GA_TILE_ROWS];
            residual[i] = ga_fused(gene, ga_splat(cell), residual[i]);
        }
    }
    GA_UNROLL
    for (size_t i = 0; i < rows; i++)
        x[(size_t)row + i] = ga_nearest(residual[i]);
}

static void find_residuals(struct ga_dispersion_set set, const float *genes, ga_ints *x) {
    int row = 0;
    for (; set.rows - row > (TILES_AT_ONCE - 1) * GA_TILE_ROWS; row += TILES_AT_ONCE * GA_TILE_ROWS)
        find_tiles(&set, genes, row, TILES_AT_ONCE, x);
    if (row < set.rows)
        find_tiles(&set, genes, row, 1, x);
}

/* Row k and its mirror have opposite weights, rows - 1 - 2k, and the running sum of a running sum
 * applies weights that fall evenly, so nothing is multiplied. Gaps are never negative, so a 64-bit
 * lane can sum two of them at once; the odd one is also summed alone, and taken out at the end. */
static void add_costs(const struct ga_dispersion_set *set, const ga_ints *sorted, int64_t *costs) {
    ga_longs gaps[2] = {{0}, {0}};
    ga_longs ramps[2] = {{0}, {0}};
    int rows = set->rows;
    for (int k = 0; k < rows / 2; k++) {
        ga_longs gap = (ga_longs)(sorted[rows - 1 - k] - sorted[k]);
        gaps[0] += gap;
        gaps[1] += gap >> 32;
        ramps[0] += gaps[0];
        ramps[1] += gaps[1];
    }
    gaps[0] -= gaps[1] << 32;
    ramps[0] -= ramps[1] << 32;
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
        sum += (ga_longs)(residual * (weight * (balance + weight)) + whole);
        balance += weight + weight;
    }
    return sum - (ga_longs)whole * (uint64_t)set->rows;
}

static void add_weighted_costs(const struct ga_dispersion_set *set, ga_ints *residuals,
                               int64_t *costs) {
    ga_ints *keys = residuals + set->rows;
    for (int parity = 0; parity < 2; parity++) {
        make_keys(set, residuals, parity, (ga_longs *)keys);
        GA_FOR_THIS_SET(ga_sort_lanes)(keys, set->rows, GA_WIDE_KEYS);
        ga_longs sums = sum_shares(set, (ga_longs *)keys);
        for (int lane = parity; lane < GA_LANES; lane += 2)
            costs[lane] += ga_dispersion_cost((int64_t)sums[lane / 2], set->cost_factor);
    }
}

static void score(const struct ga_dispersion_set *set, const float *genes, int count, void *scratch,
                  int64_t *costs) {
    for (int first = 0; first < count; first += GA_LANES) {
        find_residuals(*set, genes + first, scratch);
        if (set->row_weights) {
            add_weighted_costs(set, scratch, costs + first);
        } else {
            GA_FOR_THIS_SET(ga_sort_lanes)(scratch, set->rows, GA_NARROW_KEYS);
            add_costs(set, scratch, costs + first);
        }
    }
}

const struct ga_simd_kernels GA_FOR_THIS_SET(ga_simd) = {GA_SET_NAME,
                                                         GA_FOR_THIS_SET(ga_breed_lanes), score};
