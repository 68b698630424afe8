/* Compiled once per instruction set. Scoring puts one genome in each vector lane. */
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
    typedef uint64_t longs __attribute__((vector_size(sizeof(ga_ints))));
    longs gaps[2] = {{0}, {0}};
    longs ramps[2] = {{0}, {0}};
    int rows = set->rows;
    for (int k = 0; k < rows / 2; k++) {
        longs gap = (longs)(sorted[rows - 1 - k] - sorted[k]);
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

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "add_costs takes even lanes as low");

static void score(const struct ga_dispersion_set *set, const float *genes, int count, void *scratch,
                  int64_t *costs) {
    for (int first = 0; first < count; first += GA_LANES) {
        find_residuals(set, genes + first, scratch);
        ga_sort_lanes(scratch, set->rows);
        add_costs(set, scratch, costs + first);
    }
}

#if defined(GA_FOR_AVX512)
const struct ga_simd_kernels ga_simd_avx512 = {"avx512", breed, score};
#elif defined(GA_FOR_AVX2)
const struct ga_simd_kernels ga_simd_avx2 = {"avx2", breed, score};
#else
const struct ga_simd_kernels ga_simd_portable = {"portable", breed, score};
#endif
