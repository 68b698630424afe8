/* M^-1 V M^-1 is the slope of (M - t V)^-1 at t = 0, so each step of the inversion is done a second
 * time for its slope. Rows and columns are positions throughout. */
#include "lib/solve/inverse.h"

#include <stdlib.h>

#include "lib/base/vectors.h"

/* The stored cells below one diagonal cell. */
struct column {
    int count;
    int *rows; /* descending */
    double *factor, *factor_slope;
    double *inverse, *inverse_slope;
};

static size_t offset_of(const struct ga_gram *gram, int row, int column) {
    return gram->start[row] + (size_t)(column - gram->first[row]);
}

/* Turns V into the slope of the factor. */
static void follow_factor(const struct ga_gram *gram, double *slopes) {
    const double *values = gram->values;
    for (int i = 0; i < gram->genes; i++) {
        for (int j = gram->first[i]; j <= i; j++) {
            int from = ga_max(gram->first[i], gram->first[j]);
            size_t mine = offset_of(gram, i, from);
            size_t theirs = offset_of(gram, j, from);
            size_t cell = offset_of(gram, i, j);
            size_t pivot = offset_of(gram, j, j);
            double rest = -slopes[cell] - ga_dot(slopes + mine, values + theirs, j - from) -
                          ga_dot(values + mine, slopes + theirs, j - from);
            slopes[cell] = (j < i ? rest - values[cell] * slopes[pivot] : rest / 2) / values[pivot];
        }
    }
}

/* y -= A x, where A is the part of `values` in the column's rows and the same columns. */
static void subtract_product(const struct ga_gram *gram, const double *values,
                             const struct column *column, const double *x, double *y) {
    for (int a = 0; a < column->count; a++) {
        int row = column->rows[a];
        const double *cells = values + gram->start[row];
        int first = gram->first[row];
        double own = x[a];
        double sum = cells[row - first] * own;
        for (int b = a + 1; b < column->count; b++) {
            double cell = cells[column->rows[b] - first];
            sum += cell * x[b];
            y[b] -= cell * own;
        }
        y[a] -= sum;
    }
}

static void invert_column(struct ga_gram *gram, int j, struct column *column) {
    double *diagonal = &gram->values[offset_of(gram, j, j)];
    for (int a = 0; a < column->count; a++) {
        column->factor[a] = gram->values[offset_of(gram, column->rows[a], j)] / *diagonal;
        column->inverse[a] = 0;
    }
    subtract_product(gram, gram->values, column, column->factor, column->inverse);
    for (int a = 0; a < column->count; a++)
        gram->values[offset_of(gram, column->rows[a], j)] = column->inverse[a];
    *diagonal =
        1 / (*diagonal * *diagonal) - ga_dot(column->factor, column->inverse, column->count);
}

/* After invert_column, which overwrote `pivot`. */
static void follow_column(const struct ga_gram *gram, double *slopes, int j, double pivot,
                          struct column *column) {
    double *diagonal = &slopes[offset_of(gram, j, j)];
    for (int a = 0; a < column->count; a++) {
        double slope = slopes[offset_of(gram, column->rows[a], j)];
        column->factor_slope[a] = (slope - column->factor[a] * *diagonal) / pivot;
        column->inverse_slope[a] = 0;
    }
    subtract_product(gram, slopes, column, column->factor, column->inverse_slope);
    subtract_product(gram, gram->values, column, column->factor_slope, column->inverse_slope);
    for (int a = 0; a < column->count; a++)
        slopes[offset_of(gram, column->rows[a], j)] = column->inverse_slope[a];
    *diagonal = -2 * *diagonal / (pivot * pivot * pivot) -
                ga_dot(column->factor_slope, column->inverse, column->count) -
                ga_dot(column->factor, column->inverse_slope, column->count);
}

/* From column j to the one before it. */
static void step_back(const struct ga_gram *gram, int j, struct column *column) {
    column->rows[column->count] = j;
    int kept = 0;
    for (int a = 0; a <= column->count; a++)
        if (gram->first[column->rows[a]] < j)
            column->rows[kept++] = column->rows[a];
    column->count = kept;
}

bool ga_gram_invert(struct ga_gram *gram, double *middle) {
    size_t genes = (size_t)gram->genes;
    int *rows = calloc(genes, sizeof *rows);
    double *work = calloc(4 * genes, sizeof *work);
    bool ok = rows && work;
    if (ok) {
        struct column column = {0, rows, work, work + genes, work + 2 * genes, work + 3 * genes};
        ga_gram_factor(gram, GA_LEAST_PIVOT);
        if (middle)
            follow_factor(gram, middle);
        for (int j = gram->genes - 1; j >= 0; j--) {
            double pivot = gram->values[offset_of(gram, j, j)];
            invert_column(gram, j, &column);
            if (middle)
                follow_column(gram, middle, j, pivot, &column);
            step_back(gram, j, &column);
        }
    }
    free(rows);
    free(work);
    return ok;
}

double ga_gram_cost(const struct ga_gram *gram) {
    double cost = 0;
    for (int i = 0; i < gram->genes; i++)
        for (int j = gram->first[i]; j <= i; j++)
            cost += j - ga_max(gram->first[i], gram->first[j]);
    return cost;
}

double ga_gram_value(const struct ga_gram *gram, int gene, int other) {
    int row = ga_max(gram->position[gene], gram->position[other]);
    int column = ga_min(gram->position[gene], gram->position[other]);
    return column < gram->first[row] ? 0 : gram->values[offset_of(gram, row, column)];
}
