#include "kernels/cpu/scorer.h"

#include <stdlib.h>

struct ga_cpu_scorer {
    const struct ga_simd_kernels *simd;
    struct ga_pool *pool;
    int genes;
    int set_count;
    struct ga_dispersion_set *sets; /* with tiled tables */
    size_t batch_bytes;
    size_t scratch_bytes; /* per thread: a transposed batch, then its residuals */
    char *scratch;
};

struct request {
    const struct ga_cpu_scorer *scorer;
    const float *genomes;
    int count;
    int64_t *costs;
};

/* Tiles of GA_TILE_ROWS rows, each column by column: the order in which the kernel reads. */
static bool copy_in_tiles(const struct ga_dispersion_set *set, struct ga_dispersion_set *copy) {
    int width = set->columns + 1;
    int tiles = ga_divide_up(set->rows, GA_TILE_ROWS);
    *copy = *set;
    copy->table = calloc(ga_row(tiles * GA_TILE_ROWS, width), sizeof(float));
    copy->column_genes = calloc((size_t)set->columns, sizeof(int));
    if (!copy->table || !copy->column_genes)
        return false;
    memcpy(copy->column_genes, set->column_genes, (size_t)set->columns * sizeof(int));
    for (int row = 0; row < set->rows; row++) {
        const float *cells = set->table + ga_row(row, width);
        float *tile = copy->table + ga_row(row - row % GA_TILE_ROWS, width);
        for (int column = 0; column < width; column++)
            tile[column * GA_TILE_ROWS + row % GA_TILE_ROWS] = cells[column];
    }
    return true;
}

struct ga_cpu_scorer *ga_cpu_scorer_open(const struct ga_dispersion *objective, int genes,
                                         const struct ga_simd_kernels *simd, struct ga_pool *pool) {
    struct ga_cpu_scorer *scorer = malloc(sizeof *scorer);
    if (!scorer)
        return NULL;
    *scorer = (struct ga_cpu_scorer){.simd = simd, .pool = pool, .genes = genes};
    scorer->sets = calloc((size_t)objective->set_count, sizeof *scorer->sets);
    bool ok = scorer->sets != NULL;
    int most_rows = GA_SORT_BLOCK;
    for (int i = 0; ok && i < objective->set_count; i++) {
        ok = copy_in_tiles(&objective->sets[i], &scorer->sets[scorer->set_count++]);
        most_rows = ga_max(most_rows, objective->sets[i].rows);
    }
    scorer->batch_bytes = ga_row(genes, GA_BATCH) * sizeof(float);
    scorer->scratch_bytes =
        scorer->batch_bytes + ga_row(ga_power_of_two(most_rows), GA_VECTOR_BYTES);
    scorer->scratch =
        aligned_alloc(GA_VECTOR_BYTES, scorer->scratch_bytes * (size_t)ga_pool_threads(pool));
    if (ok && scorer->scratch)
        return scorer;
    ga_cpu_scorer_close(scorer);
    return NULL;
}

void ga_cpu_scorer_close(struct ga_cpu_scorer *scorer) {
    if (!scorer)
        return;
    for (int i = 0; i < scorer->set_count; i++) {
        free(scorer->sets[i].table);
        free(scorer->sets[i].column_genes);
    }
    free(scorer->sets);
    free(scorer->scratch);
    free(scorer);
}

static void score_batch(void *context, int batch, int thread) {
    const struct request *request = context;
    const struct ga_cpu_scorer *scorer = request->scorer;
    int first = batch * GA_BATCH;
    int count = ga_min(GA_BATCH, request->count - first);
    char *scratch = scorer->scratch + scorer->scratch_bytes * (size_t)thread;

    float *transposed = (float *)scratch;
    for (int lane = 0; lane < GA_BATCH; lane++) {
        /* Spare lanes repeat the last genome: they must stay in range like any other. */
        const float *genome =
            request->genomes + ga_row(first + ga_min(lane, count - 1), scorer->genes);
        for (int g = 0; g < scorer->genes; g++)
            transposed[g * GA_BATCH + lane] = genome[g];
    }
    int64_t costs[GA_BATCH] = {0};
    for (int i = 0; i < scorer->set_count; i++)
        scorer->simd->score(&scorer->sets[i], transposed, count, scratch + scorer->batch_bytes,
                            costs);
    memcpy(request->costs + first, costs, (size_t)count * sizeof *costs);
}

void ga_cpu_score(struct ga_cpu_scorer *scorer, const float *genomes, int count, int64_t *costs) {
    struct request request = {scorer, genomes, count, NULL};
    request.costs = costs;
    ga_pool_run(scorer->pool, score_batch, &request, ga_divide_up(count, GA_BATCH));
}
