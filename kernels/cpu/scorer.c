#include "kernels/cpu/scorer.h"

#include <stdlib.h>

#include "kernels/cpu/relaxed_scorer.h"

/* A gap between threads' scratch, or each core's prefetcher would take lines from the next. */
enum { PAGE_BYTES = 4096 };

struct ga_cpu_scorer {
    const struct ga_simd_kernels *simd;
    struct ga_pool *pool;
    int genes;
    int set_count;
    struct ga_dispersion_set *sets; /* with tiled tables */
    struct ga_term_rules rules;
    struct ga_restraint restraint;
    struct ga_relaxed_scorer *relaxed; /* or NULL */
    size_t batch_bytes;
    size_t scratch_bytes; /* per thread: a transposed batch, then its residuals */
    char *scratch;
};

struct request {
    const struct ga_cpu_scorer *scorer;
    float *genomes;
    int count;
    int64_t *costs;
};

/* NULL for NULL, which is no failure. */
static void *duplicate(const void *source, int count, size_t size, bool *ok) {
    void *copy = source ? malloc((size_t)count * size) : NULL;
    if (copy)
        memcpy(copy, source, (size_t)count * size);
    else if (source)
        *ok = false;
    return copy;
}

/* Tiles of GA_TILE_ROWS rows, each column by column: the order in which the kernel reads. */
static bool copy_in_tiles(const struct ga_dispersion_set *set, struct ga_dispersion_set *copy) {
    int width = set->columns + 1;
    int tiles = ga_divide_up(set->rows, GA_TILE_ROWS);
    *copy = *set;
    copy->table = calloc(ga_row(tiles * GA_TILE_ROWS, width), sizeof(float));
    bool ok = copy->table != NULL;
    copy->column_genes = duplicate(set->column_genes, set->columns, sizeof(int), &ok);
    copy->row_weights = duplicate(set->row_weights, set->rows, sizeof(float), &ok);
    if (!ok)
        return false;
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
    *scorer = (struct ga_cpu_scorer){.simd = simd,
                                     .pool = pool,
                                     .genes = genes,
                                     .rules = objective->rules,
                                     .restraint = objective->restraint};
    scorer->sets = calloc((size_t)objective->set_count, sizeof *scorer->sets);
    bool ok = scorer->sets != NULL;
    scorer->rules.partners = duplicate(objective->rules.partners, genes, sizeof(int), &ok);
    scorer->restraint.centre = duplicate(objective->restraint.centre, genes, sizeof(double), &ok);
    scorer->restraint.stiffness =
        duplicate(objective->restraint.stiffness, genes, sizeof(double), &ok);
    if (ok && objective->relaxed) {
        scorer->relaxed = ga_relaxed_scorer_open(objective, genes, simd, pool);
        ok = scorer->relaxed != NULL;
    }
    size_t vectors = 0;
    for (int i = 0; ok && i < objective->set_count; i++) {
        ok = copy_in_tiles(&objective->sets[i], &scorer->sets[scorer->set_count++]);
        size_t needed = ga_scratch_vectors(&objective->sets[i]);
        vectors = needed > vectors ? needed : vectors;
    }
    scorer->batch_bytes = ga_row(genes, GA_BATCH) * sizeof(float);
    scorer->scratch_bytes = scorer->batch_bytes + vectors * GA_VECTOR_BYTES + PAGE_BYTES;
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
        free(scorer->sets[i].row_weights);
    }
    free(scorer->rules.partners);
    free(scorer->restraint.centre);
    free(scorer->restraint.stiffness);
    ga_relaxed_scorer_close(scorer->relaxed);
    free(scorer->sets);
    free(scorer->scratch);
    free(scorer);
}

void ga_cpu_score_batch(const struct ga_cpu_scorer *scorer, int thread, float *genomes, int count,
                        int64_t *results) {
    char *scratch = scorer->scratch + scorer->scratch_bytes * (size_t)thread;
    int64_t costs[GA_BATCH] = {0};
    for (int i = 0; scorer->rules.partners && i < count; i++)
        ga_repair(&scorer->rules, scorer->genes, (struct ga_team){0, 1}, (int64_t *)scratch,
                  genomes + ga_row(i, scorer->genes));
    for (int i = 0; scorer->restraint.centre && i < count; i++)
        costs[i] =
            ga_restrain(&scorer->restraint, genomes + ga_row(i, scorer->genes), scorer->genes);

    float *transposed = (float *)scratch;
    for (int lane = 0; lane < GA_BATCH; lane++) {
        /* Spare lanes repeat the last genome: they must stay in range like any other. */
        const float *genome = genomes + ga_row(ga_min(lane, count - 1), scorer->genes);
        for (int g = 0; g < scorer->genes; g++)
            transposed[g * GA_BATCH + lane] = genome[g];
    }
    for (int i = 0; i < scorer->set_count; i++)
        scorer->simd->score(&scorer->sets[i], transposed, count, scratch + scorer->batch_bytes,
                            costs);
    memcpy(results, costs, (size_t)count * sizeof *costs);
}

void ga_cpu_finish_scoring(struct ga_cpu_scorer *scorer, const float *genomes, int count,
                           int64_t *costs) {
    if (scorer->relaxed)
        ga_add_relaxed_costs(scorer->relaxed, genomes, count, costs);
}

static void score_batch(void *context, int batch, int thread) {
    const struct request *request = context;
    int first = batch * GA_BATCH;
    ga_cpu_score_batch(request->scorer, thread,
                       request->genomes + ga_row(first, request->scorer->genes),
                       ga_min(GA_BATCH, request->count - first), request->costs + first);
}

void ga_cpu_score(struct ga_cpu_scorer *scorer, float *genomes, int count, int64_t *costs) {
    struct request request = {scorer, NULL, count, NULL};
    request.genomes = genomes;
    request.costs = costs;
    ga_pool_run(scorer->pool, score_batch, &request, ga_divide_up(count, GA_BATCH));
    ga_cpu_finish_scoring(scorer, genomes, count, costs);
}
