/* Compiled once per instruction set. Scoring puts one genome in each vector lane. */
#include <float.h>

#include "kernels/cpu/bucket_sum.h"
#include "kernels/cpu/lane_breed.h"
#include "kernels/cpu/lane_sort.h"
#include "kernels/cpu/ramps.h"
#include "kernels/cpu/simd.h"

enum {
    TILES_AT_ONCE = GA_LANES == 16 ? 2 : 1,
    /* Where buckets overtake the network. They gain less from wide vectors. */
    MOST_NETWORK_ROWS = GA_LANES == 16  ? 32768
                        : GA_LANES == 8 ? 16384
                                        : 4096
};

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

/* Row k and its mirror have opposite weights, rows - 1 - 2k. */
static void add_costs(const struct ga_dispersion_set *set, const ga_ints *sorted, int64_t *costs) {
    struct ga_ramps gaps = {0};
    int rows = set->rows;
    for (int k = 0; k < rows / 2; k++)
        ga_ramps_add(&gaps, sorted[rows - 1 - k] - sorted[k]);
    ga_ramps_finish(&gaps);
    for (int lane = 0; lane < GA_LANES; lane++) {
        uint64_t pair_sum = 2 * gaps.ramped[lane % 2][lane / 2];
        if (rows % 2 == 0)
            pair_sum -= gaps.plain[lane % 2][lane / 2];
        costs[lane] += ga_dispersion_cost((int64_t)pair_sum, set->cost_factor);
    }
}

static void find_some_residuals(struct ga_dispersion_set set, const float *genes, int first,
                                int rows, ga_ints *x) {
    set.table += ga_row(first, set.columns + 1);
    set.rows = rows;
    find_residuals(set, genes, x);
}

/* Residuals in narrow clumps would be dealt several times, which takes longer than the network.
 * A sample shows them, as ties or as runs that are five times as dense as the whole. */
static bool suits_buckets(const struct ga_dispersion_set *set, const float *genes, ga_ints *x) {
    enum { SAMPLES = 128, TRIMMED = 4, RUN = 8 };
    if (set->row_weights || set->rows <= MOST_NETWORK_ROWS)
        return false;
    for (int i = 0; i < SAMPLES; i++)
        find_some_residuals(*set, genes, set->rows / GA_TILE_ROWS / SAMPLES * i * GA_TILE_ROWS, 1,
                            x + i);
    GA_FOR_THIS_SET(ga_sort_lanes)(x, SAMPLES, GA_NARROW_KEYS);
    ga_ints narrow = (x[SAMPLES - 1 - TRIMMED] - x[TRIMMED]) / (5 * SAMPLES / RUN);
    int clumps = 0;
    for (int i = 0; i < SAMPLES - RUN; i++)
        for (int lane = 0; lane < GA_LANES; lane++)
            clumps += x[i + RUN][lane] - x[i][lane] <= narrow[lane] || x[i + 1][lane] == x[i][lane];
    return clumps < SAMPLES * GA_LANES / 6;
}

/* Copies lane l of x to keys + l * stride, in squares of four rows by four lanes. */
static void split_lanes(const ga_ints *x, int rows, int32_t *keys, ptrdiff_t stride) {
    typedef int32_t quad __attribute__((vector_size(16), may_alias));
    for (int lane = 0; lane < GA_LANES; lane += 4) {
        for (int row = 0; row < rows; row += 4) {
            quad v[4];
            GA_UNROLL
            for (int i = 0; i < 4; i++)
                v[i] = ((const quad *)&x[row + i])[lane / 4];
            GA_UNROLL
            for (int round = 0; round < 2; round++) {
                quad was[4] = {v[0], v[1], v[2], v[3]};
                v[0] = (quad){was[0][0], was[2][0], was[0][1], was[2][1]};
                v[1] = (quad){was[0][2], was[2][2], was[0][3], was[2][3]};
                v[2] = (quad){was[1][0], was[3][0], was[1][1], was[3][1]};
                v[3] = (quad){was[1][2], was[3][2], was[1][3], was[3][3]};
            }
            GA_UNROLL
            for (int i = 0; i < 4; i++)
                *(quad *)(keys + (lane + i) * stride + row) = v[i];
        }
    }
}

/* Residuals are found in lanes, a block at a time, and then summed for one genome at a time. */
static void add_bucket_costs(const struct ga_dispersion_set *set, const float *genes, int count,
                             ga_ints *scratch, int64_t *costs) {
    enum { BLOCK = 16 * GA_TILE_ROWS, CACHE_LINE = 16 };
    /* An odd number of lines, so that the lanes do not fight over one cache set. */
    int stride = (ga_divide_up(set->rows, CACHE_LINE) | 1) * CACHE_LINE;
    int32_t *keys = (int32_t *)scratch;
    ga_ints *rest = scratch + stride;
    for (int row = 0; row < set->rows; row += BLOCK) {
        int rows = ga_min(BLOCK, set->rows - row);
        find_some_residuals(*set, genes, row, rows, rest);
        split_lanes(rest, rows, keys + row, stride);
    }
    for (int lane = 0; lane < count; lane++, keys += stride)
        costs[lane] += ga_dispersion_cost(GA_FOR_THIS_SET(ga_bucket_sum)(keys, set->rows, rest),
                                          set->cost_factor);
}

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
        if (suits_buckets(set, genes + first, scratch)) {
            add_bucket_costs(set, genes + first, ga_min(GA_LANES, count - first), scratch,
                             costs + first);
            continue;
        }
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
