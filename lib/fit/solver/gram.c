/* Cholesky's factor, M = L L', in envelope storage (George and Liu, Computer Solution of Large
 * Sparse Positive Definite Systems, 1981). Rows and columns are positions throughout. */
#include "lib/fit/solver/internal.h"

#include <stdlib.h>

/* --- The layout. */

/* Genes go by the last set that uses them. Those of one molecule then form a block, and those that
 * many share come late, where their long rows fill nothing else in. */
static bool order_genes(struct ga_gram *gram, const struct ga_linear_fit *fit) {
    double *last_use = calloc((size_t)fit->genes, sizeof *last_use);
    for (int i = 0; last_use && i < fit->set_count; i++)
        for (int column = 0; column < fit->sets[i].columns; column++) {
            double *key = &last_use[fit->sets[i].column_genes[column]];
            *key = i + (*key > 0 ? 0.5 : 0.25); /* those that no earlier set uses go first */
        }
    struct ga_row_value *order = last_use ? ga_sorted_values(last_use, fit->genes) : NULL;
    for (int at = 0; order && at < fit->genes; at++) {
        gram->position[order[at].row] = at;
        gram->first[at] = at;
    }
    bool ok = order != NULL;
    free(last_use);
    free(order);
    return ok;
}

static void widen_envelope(struct ga_gram *gram, const int *genes, int count) {
    int earliest = gram->genes;
    for (int i = 0; i < count; i++)
        earliest = ga_min(earliest, gram->position[genes[i]]);
    for (int i = 0; i < count; i++) {
        int *first = &gram->first[gram->position[genes[i]]];
        *first = ga_min(*first, earliest);
    }
}

static bool measure_columns(struct ga_gram *gram) {
    int *entering = calloc((size_t)gram->genes + 1, sizeof *entering); /* rows, by first column */
    if (!entering)
        return false;
    for (int at = 0; at < gram->genes; at++)
        entering[gram->first[at]]++;
    for (int at = 0, height = 0; at < gram->genes; at++, height--) {
        height += entering[at];
        gram->tallest = ga_max(gram->tallest, height);
        gram->cost += (double)ga_triangle_size(height - 1);
    }
    free(entering);
    return true;
}

bool ga_gram_plan(struct ga_gram *gram, const struct ga_linear_fit *fit) {
    size_t genes = (size_t)fit->genes;
    *gram = (struct ga_gram){.genes = fit->genes,
                             .position = calloc(genes, sizeof(int)),
                             .first = calloc(genes, sizeof(int)),
                             .start = calloc(genes + 1, sizeof(size_t))};
    if (!gram->position || !gram->first || !gram->start || !order_genes(gram, fit))
        return false;
    for (int i = 0; i < fit->set_count; i++)
        widen_envelope(gram, fit->sets[i].column_genes, fit->sets[i].columns);
    for (int g = 0; g < fit->genes; g++)
        if (fit->partners[g] != GA_NO_PARTNER)
            widen_envelope(gram, (const int[]){g, fit->partners[g]}, 2);
    for (int at = 0; at < fit->genes; at++)
        gram->start[at + 1] = gram->start[at] + (size_t)(at - gram->first[at] + 1);
    return measure_columns(gram);
}

bool ga_gram_open(struct ga_gram *gram, const struct ga_linear_fit *fit, int threads) {
    if (!ga_gram_plan(gram, fit))
        return false;
    size_t genes = (size_t)fit->genes;
    gram->values = calloc(ga_gram_size(gram) + 1, sizeof *gram->values);
    gram->work = calloc(2 * genes, sizeof *gram->work);
    gram->panel_rows = calloc(genes, sizeof *gram->panel_rows);
    gram->panel_offsets = calloc(genes, sizeof *gram->panel_offsets);
    gram->dense = ga_dense_open(gram->tallest, threads);
    return gram->values && gram->work && gram->panel_rows && gram->panel_offsets && gram->dense;
}

void ga_gram_close(struct ga_gram *gram) {
    free(gram->position);
    free(gram->first);
    free(gram->start);
    free(gram->values);
    free(gram->work);
    free(gram->panel_rows);
    free(gram->panel_offsets);
    ga_dense_close(gram->dense);
    *gram = (struct ga_gram){0};
}

size_t ga_gram_size(const struct ga_gram *gram) {
    return gram->start[gram->genes];
}

GA_OP size_t offset_of(const struct ga_gram *gram, int row, int column) {
    return gram->start[row] - (size_t)gram->first[row] + (size_t)column;
}

static double *cell_at(const struct ga_gram *gram, int row, int column) {
    return gram->values + offset_of(gram, row, column);
}

double *ga_gram_cell(const struct ga_gram *gram, int gene, int other) {
    int a = gram->position[gene];
    int b = gram->position[other];
    return cell_at(gram, ga_max(a, b), ga_min(a, b));
}

double ga_gram_value(const struct ga_gram *gram, int gene, int other) {
    int row = ga_max(gram->position[gene], gram->position[other]);
    int column = ga_min(gram->position[gene], gram->position[other]);
    return column < gram->first[row] ? 0 : gram->values[offset_of(gram, row, column)];
}

void ga_gram_add_block(struct ga_gram *gram, const struct ga_linear_set *set, const double *block,
                       double factor) {
    for (int i = 0; i < set->columns; i++)
        for (int j = 0; j <= i; j++)
            *ga_gram_cell(gram, set->column_genes[i], set->column_genes[j]) += factor * *block++;
}

double ga_block_cost(const struct ga_linear_set *set, int rows) {
    const int rows_per_scatter = 64; /* ga_gram_add_block costs as much as these */
    return (double)(rows + rows_per_scatter) * (double)ga_triangle_size(set->columns);
}

/* --- The factor, a panel of columns at a time. What concerns only the rows below a panel, the
 * trailing matrix, is then a dense product. */

struct panel {
    int start, end; /* its columns */
    int below;      /* the later rows that reach into it */
    int count;      /* those and its own */
    int *rows;      /* ascending, so its own come first; in the gram's room for one panel */
};

static struct panel panel_at(const struct ga_gram *gram, int start) {
    struct panel panel = {start, ga_min(start + GA_DENSE_DEPTH, gram->genes),
                          .rows = gram->panel_rows};
    for (int i = start; i < gram->genes; i++)
        if (gram->first[i] < panel.end)
            panel.rows[panel.count++] = i;
    panel.below = panel.count - (panel.end - start);
    return panel;
}

static const int *rows_below(const struct panel *panel) {
    return panel->rows + (panel->end - panel->start);
}

/* Points gram->dense at the trailing matrix of `values`. */
// NOLINTNEXTLINE(readability-non-const-parameter): the products are written there
static void select_trailing(const struct ga_gram *gram, const struct panel *panel, double *values) {
    const int *rows = rows_below(panel);
    for (int a = 0; a < panel->below; a++)
        gram->panel_offsets[a] = offset_of(gram, rows[a], 0);
    gram->dense->triangle = (struct ga_triangle){values, panel->below, gram->panel_offsets, rows};
}

/* Copies column j of `values`, for the rows below the panel. */
static void copy_column(const struct ga_gram *gram, const struct panel *panel, const double *values,
                        int j, double *column) {
    const int *rows = rows_below(panel);
    for (int a = 0; a < panel->below; a++)
        column[a] = j < gram->first[rows[a]] ? 0 : values[offset_of(gram, rows[a], j)];
}

/* The part of row i that lies in the panel. `floors` are the least pivots, squared. */
static void factor_row(struct ga_gram *gram, const struct panel *panel, int i,
                       const double *floors) {
    int first = ga_max(gram->first[i], panel->start);
    for (int j = first; j <= i && j < panel->end; j++) {
        int from = ga_max(first, gram->first[j]);
        double *cell = cell_at(gram, i, j);
        double rest = *cell - ga_dot(cell_at(gram, i, from), cell_at(gram, j, from), j - from);
        *cell = j < i ? rest / *cell_at(gram, j, j) : sqrt(fmax(rest, floors[i]));
    }
}

void ga_gram_factor(struct ga_gram *gram, double least) {
    double *floors = gram->work;
    double *column = floors + gram->genes;
    for (int i = 0; i < gram->genes; i++)
        floors[i] = least * *cell_at(gram, i, i);
    for (int start = 0; start < gram->genes; start += GA_DENSE_DEPTH) {
        struct panel panel = panel_at(gram, start);
        for (int a = 0; a < panel.count; a++)
            factor_row(gram, &panel, panel.rows[a], floors);
        select_trailing(gram, &panel, gram->values);
        for (int j = start; j < panel.end; j++) {
            copy_column(gram, &panel, gram->values, j, column);
            ga_dense_add(gram->dense, -1, column, column);
        }
        ga_dense_flush(gram->dense);
    }
}

void ga_gram_solve(const struct ga_gram *gram, double *b) {
    double *x = gram->work;
    for (int g = 0; g < gram->genes; g++)
        x[gram->position[g]] = b[g];
    for (int i = 0; i < gram->genes; i++) {
        int from = gram->first[i];
        x[i] = (x[i] - ga_dot(cell_at(gram, i, from), x + from, i - from)) / *cell_at(gram, i, i);
    }
    for (int i = gram->genes - 1; i >= 0; i--) {
        int from = gram->first[i];
        x[i] /= *cell_at(gram, i, i);
        ga_add_multiple(x + from, -x[i], cell_at(gram, i, from), i - from);
    }
    for (int g = 0; g < gram->genes; g++)
        b[g] = x[gram->position[g]];
}

/* --- The inverse Z within the envelope, by Takahashi's recurrence (Erisman and Tinney, Commun. ACM
 * 18, 177, 1975). From the last column back, with l the part of column j of L below L_jj,
 *
 *     z = -Z l / L_jj,    Z_jj = 1 / L_jj^2 - z . l / L_jj,
 *
 * where z is the same part of Z. It costs about twice the factor. M^-1 V M^-1 is the derivative of
 * (M - t V)^-1 at t = 0, so each step is done a second time for its derivative. */

/* What is worked out for the values, and again for their derivatives. */
struct track {
    double *cells;
    double *factor, *inverse; /* of one column, by position; the factor's over its pivot */
    /* For the rows below a panel: each of its columns of the factor, and the inverse times that. */
    double *columns, *products;
};

struct inversion {
    const struct ga_gram *gram;
    struct panel panel;
    struct track value, derivative; /* the derivative has no cells if it is not wanted */
};

static void differentiate_row(const struct inversion *inversion, int i) {
    const struct ga_gram *gram = inversion->gram;
    const double *values = gram->values;
    double *derivatives = inversion->derivative.cells;
    int first = ga_max(gram->first[i], inversion->panel.start);
    for (int j = first; j <= i && j < inversion->panel.end; j++) {
        int from = ga_max(first, gram->first[j]);
        size_t mine = offset_of(gram, i, from);
        size_t theirs = offset_of(gram, j, from);
        size_t cell = offset_of(gram, i, j);
        size_t pivot = offset_of(gram, j, j);
        double rest = -derivatives[cell] - ga_dot(derivatives + mine, values + theirs, j - from) -
                      ga_dot(values + mine, derivatives + theirs, j - from);
        derivatives[cell] =
            (j < i ? rest - values[cell] * derivatives[pivot] : rest / 2) / values[pivot];
    }
}

/* Turns V into the derivative of the factor. */
static void differentiate_factor(struct inversion *inversion) {
    const struct ga_gram *gram = inversion->gram;
    struct panel *panel = &inversion->panel;
    double *value = inversion->value.columns;
    double *derivative = inversion->derivative.columns;
    for (int start = 0; start < gram->genes; start = panel->end) {
        *panel = panel_at(gram, start);
        for (int a = 0; a < panel->count; a++)
            differentiate_row(inversion, panel->rows[a]);
        select_trailing(gram, panel, inversion->derivative.cells);
        for (int j = start; j < panel->end; j++) {
            copy_column(gram, panel, gram->values, j, value);
            copy_column(gram, panel, inversion->derivative.cells, j, derivative);
            ga_dense_add(gram->dense, 1, derivative, value);
            ga_dense_add(gram->dense, 1, value, derivative);
        }
        ga_dense_flush(gram->dense);
    }
}

static void gather_columns(const struct inversion *inversion, const struct track *track) {
    const struct panel *panel = &inversion->panel;
    for (int j = panel->start; j < panel->end; j++)
        copy_column(inversion->gram, panel, track->cells, j,
                    track->columns + ga_row(j - panel->start, panel->below));
    memset(track->products, 0, ga_row(GA_DENSE_DEPTH, panel->below) * sizeof(double));
}

static void multiply_below(const struct inversion *inversion) {
    const struct ga_gram *gram = inversion->gram;
    const struct track *value = &inversion->value;
    const struct track *derivative = &inversion->derivative;
    int width = inversion->panel.end - inversion->panel.start;
    gather_columns(inversion, value);
    select_trailing(gram, &inversion->panel, value->cells);
    ga_dense_multiply(gram->dense, value->columns, width, value->products);
    if (!derivative->cells)
        return;
    gather_columns(inversion, derivative);
    ga_dense_multiply(gram->dense, derivative->columns, width, derivative->products);
    select_trailing(gram, &inversion->panel, derivative->cells);
    ga_dense_multiply(gram->dense, value->columns, width, derivative->products);
}

/* Reads a track's part of column j, over the pivot. The inverse starts with what the rows below the
 * panel give each other. */
static void read_column(const struct inversion *inversion, const struct track *track, int j,
                        double pivot) {
    const struct ga_gram *gram = inversion->gram;
    const struct panel *panel = &inversion->panel;
    const double *products = track->products + ga_row(j - panel->start, panel->below);
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        track->factor[i] = j < gram->first[i] ? 0 : track->cells[offset_of(gram, i, j)] / pivot;
        track->inverse[i] = i < panel->end ? 0 : -*products++ / pivot;
    }
}

/* y -= A x, where A is the part of `cells` past column j that has a row or column in the panel. */
static void subtract_product(const struct inversion *inversion, const double *cells, int j,
                             const double *x, double *y) {
    const struct panel *panel = &inversion->panel;
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        if (j < inversion->gram->first[i])
            continue;
        const double *row = cells + offset_of(inversion->gram, i, j + 1);
        int length = ga_min(i, panel->end) - (j + 1);
        y[i] -= ga_dot(row, x + j + 1, length + (i < panel->end));
        ga_add_multiple(y + j + 1, -x[i], row, length);
    }
}

static double column_dot(const struct panel *panel, int j, const double *x, const double *y) {
    double sum = 0;
    for (int a = j + 1 - panel->start; a < panel->count; a++)
        sum += x[panel->rows[a]] * y[panel->rows[a]];
    return sum;
}

static void write_column(const struct inversion *inversion, const struct track *track, int j,
                         double diagonal) {
    const struct ga_gram *gram = inversion->gram;
    const struct panel *panel = &inversion->panel;
    track->inverse[j] = diagonal;
    for (int a = j - panel->start; a < panel->count; a++)
        if (j >= gram->first[panel->rows[a]])
            track->cells[offset_of(gram, panel->rows[a], j)] = track->inverse[panel->rows[a]];
}

/* The value's track holds column j as read_column left it. */
static void read_derivatives(const struct inversion *inversion, int j, double pivot,
                             double growth) {
    const struct panel *panel = &inversion->panel;
    read_column(inversion, &inversion->derivative, j, pivot);
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        inversion->derivative.factor[i] -= growth * inversion->value.factor[i];
        inversion->derivative.inverse[i] -= growth * inversion->value.inverse[i];
    }
}

static void invert_column(const struct inversion *inversion, int j) {
    const struct panel *panel = &inversion->panel;
    const struct track *value = &inversion->value;
    const struct track *derivative = &inversion->derivative;
    size_t diagonal = offset_of(inversion->gram, j, j);
    double pivot = value->cells[diagonal];
    double growth =
        derivative->cells ? derivative->cells[diagonal] / pivot : 0; /* the pivot's, relative */
    read_column(inversion, value, j, pivot);
    if (derivative->cells)
        read_derivatives(inversion, j, pivot, growth);
    subtract_product(inversion, value->cells, j, value->factor, value->inverse);
    write_column(inversion, value, j,
                 1 / (pivot * pivot) - column_dot(panel, j, value->factor, value->inverse));
    if (!derivative->cells)
        return;
    subtract_product(inversion, derivative->cells, j, value->factor, derivative->inverse);
    subtract_product(inversion, value->cells, j, derivative->factor, derivative->inverse);
    write_column(inversion, derivative, j,
                 -2 * growth / (pivot * pivot) -
                     column_dot(panel, j, derivative->factor, value->inverse) -
                     column_dot(panel, j, value->factor, derivative->inverse));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the track writes the cells
static bool open_track(struct track *track, const struct ga_gram *gram, double *cells) {
    size_t genes = (size_t)gram->genes;
    size_t panel = ga_row(GA_DENSE_DEPTH, gram->tallest);
    double *room = calloc(2 * (genes + panel), sizeof *room);
    if (room)
        *track =
            (struct track){cells, room, room + genes, room + 2 * genes, room + 2 * genes + panel};
    return room != NULL;
}

bool ga_gram_invert_factor(struct ga_gram *gram, double *middle) {
    struct inversion inversion = {.gram = gram};
    bool ok = open_track(&inversion.value, gram, gram->values) &&
              (!middle || open_track(&inversion.derivative, gram, middle));
    if (ok && middle)
        differentiate_factor(&inversion);
    for (int panel = ga_divide_up(gram->genes, GA_DENSE_DEPTH) - 1; ok && panel >= 0; panel--) {
        inversion.panel = panel_at(gram, panel * GA_DENSE_DEPTH);
        multiply_below(&inversion);
        for (int j = inversion.panel.end - 1; j >= inversion.panel.start; j--)
            invert_column(&inversion, j);
    }
    free(inversion.value.factor);
    free(inversion.derivative.factor);
    return ok;
}

bool ga_gram_invert(struct ga_gram *gram, double *middle) {
    ga_gram_factor(gram, GA_LEAST_PIVOT);
    return ga_gram_invert_factor(gram, middle);
}
