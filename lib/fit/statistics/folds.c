#include "lib/fit/statistics/statistics.h"

#include <stdlib.h>

/* Few rows need many folds, so that each fit sees nearly all of them; many rows make fits slow. */
enum { MANY_FOLDS = 10, FEW_FOLDS = 5, MANY_ROWS = 1000 };
enum { SAMPLED_ROWS = 5000, SAMPLED_ROWS_PER_COLUMN = 50 };

/* 53 bits, which a double holds. Cells are rounded, so that an angle's last bit is no matter. */
static double hash_row(const struct ga_linear_set *set, int row) {
    uint64_t hash = 0;
    for (int column = 0; column < set->columns; column++) {
        double cell = set->cells[ga_row(row, set->columns) + (size_t)column];
        hash = (hash + (uint64_t)llrint(cell * 0x1p24) + 1) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return (double)(hash * 0xBF58476D1CE4E5B9U >> 11);
}

static bool deal_set(const struct ga_linear_set *set, int folds, int *turn,
                     unsigned char *fold_of) {
    struct ga_row_value *order = calloc(2 * (size_t)set->rows, sizeof *order);
    if (!order)
        return false;
    int count = 0;
    for (int row = 0; row < set->rows; row++)
        if (ga_row_weight(set->row_weights, row) > 0)
            order[count++] = (struct ga_row_value){hash_row(set, row), row};
    ga_sort_values(order, order + count, count);
    for (int k = 0; k < count; k++) {
        if (set->weight > 0 && (k == 0 || order[k].value != order[k - 1].value))
            *turn = (*turn + 1) % folds;
        fold_of[order[k].row] = (unsigned char)*turn;
    }
    free(order);
    return true;
}

bool ga_folds_deal(struct ga_folds *folds, const struct ga_linear_fit *fit) {
    *folds = (struct ga_folds){.fit = fit};
    for (int i = 0; i < fit->set_count; i++)
        folds->rows += (size_t)fit->sets[i].rows;
    folds->count = folds->rows > MANY_ROWS ? FEW_FOLDS : MANY_FOLDS;
    folds->fold_of = calloc(folds->rows + 1, 1);
    unsigned char *next = folds->fold_of;
    for (int i = 0, turn = 0; next && i < fit->set_count; i++)
        next = deal_set(&fit->sets[i], folds->count, &turn, next) ? next + fit->sets[i].rows : NULL;
    return next != NULL;
}

static bool begin_part(struct ga_part *part, const struct ga_linear_fit *fit) {
    *part = (struct ga_part){.fit = *fit};
    size_t bytes = (size_t)fit->set_count * sizeof *fit->sets;
    part->fit.sets = malloc(bytes);
    return part->fit.sets && memcpy(part->fit.sets, fit->sets, bytes);
}

bool ga_part_without_fold(struct ga_part *part, const struct ga_folds *folds, int fold) {
    if (!begin_part(part, folds->fit))
        return false;
    part->weights = calloc(folds->rows, sizeof *part->weights);
    size_t at = 0;
    for (int i = 0; part->weights && i < part->fit.set_count; i++) {
        struct ga_linear_set *set = &part->fit.sets[i];
        const double *whole = set->row_weights;
        set->row_weights = part->weights + at;
        for (int row = 0; row < set->rows; row++)
            set->row_weights[row] = folds->fold_of[at++] == fold ? 0 : ga_row_weight(whole, row);
    }
    return part->weights != NULL;
}

bool ga_part_without_sets(struct ga_part *part, const struct ga_linear_fit *fit,
                          const int *group_of_set, int group) {
    if (!begin_part(part, fit))
        return false;
    for (int i = 0; i < fit->set_count; i++)
        if (group_of_set[i] == group)
            part->fit.sets[i].weight = 0;
    return true;
}

void ga_part_free(struct ga_part *part) {
    free(part->fit.sets);
    free(part->weights);
    *part = (struct ga_part){0};
}

int ga_sampled_rows(const struct ga_linear_set *set) {
    return ga_min(set->rows, ga_max(SAMPLED_ROWS, SAMPLED_ROWS_PER_COLUMN * set->columns));
}

static bool sample_set(struct ga_linear_set *sample, const struct ga_linear_set *set) {
    int rows = ga_sampled_rows(set);
    *sample = (struct ga_linear_set){.weight = set->weight,
                                     .rows = rows,
                                     .columns = set->columns,
                                     .column_genes = calloc((size_t)set->columns, sizeof(int)),
                                     .targets = calloc((size_t)rows, sizeof(double)),
                                     .cells = calloc(ga_row(rows, set->columns), sizeof(double)),
                                     .row_weights = calloc((size_t)rows, sizeof(double))};
    struct ga_row_value *order = calloc(2 * (size_t)set->rows, sizeof *order);
    bool ok =
        order && sample->column_genes && sample->targets && sample->cells && sample->row_weights;
    for (int row = 0; ok && row < set->rows; row++)
        order[row] = (struct ga_row_value){
            -ga_row_weight(set->row_weights, row) / (1 + hash_row(set, row)), row};
    if (ok) {
        ga_sort_values(order, order + set->rows, set->rows);
        memcpy(sample->column_genes, set->column_genes, (size_t)set->columns * sizeof(int));
    }
    for (int k = 0; ok && k < rows; k++) {
        int row = order[k].row;
        sample->targets[k] = set->targets[row];
        sample->row_weights[k] = ga_row_weight(set->row_weights, row);
        memcpy(sample->cells + ga_row(k, set->columns), set->cells + ga_row(row, set->columns),
               (size_t)set->columns * sizeof(double));
    }
    free(order);
    return ok;
}

bool ga_sample_fit(struct ga_linear_fit *sample, const struct ga_linear_fit *fit) {
    *sample = *fit;
    sample->sets = calloc((size_t)fit->set_count, sizeof *sample->sets);
    bool ok = sample->sets != NULL;
    for (int i = 0; ok && i < fit->set_count; i++)
        ok = sample_set(&sample->sets[i], &fit->sets[i]);
    return ok;
}

bool ga_folds_predict(const struct ga_folds *folds, int fold, const double *genes, double *errors) {
    size_t at = 0;
    bool ok = true;
    for (int i = 0; ok && i < folds->fit->set_count; i++) {
        const struct ga_linear_set *set = &folds->fit->sets[i];
        double *residuals = calloc((size_t)set->rows, sizeof *residuals);
        if (!residuals)
            return false;
        ga_linear_residuals(set, genes, residuals);
        double median = ga_median(residuals, set->row_weights, set->rows);
        ok = !isnan(median);
        for (int row = 0; row < set->rows; row++, at++)
            if (folds->fold_of[at] == fold)
                errors[at] = residuals[row] - median;
        free(residuals);
    }
    return ok;
}
