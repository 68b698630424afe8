/* M^-1 V M^-1 is the slope of (M - t V)^-1 at t = 0, so each step of the inversion is done a second
 * time for its slope. Rows and columns are positions throughout. */
#include "lib/fit/solver/solver.h"

#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/fit/solver/panel.h"

/* What is worked out for the values, and again for their slopes. */
struct track {
    double *cells;
    double *factor, *inverse; /* of one column, by position; the factor's over its pivot */
    /* For the rows below a panel: each of its columns of the factor, and the inverse times that. */
    double *columns, *products;
};

struct inversion {
    const struct ga_gram *gram;
    struct ga_panel panel;
    struct track value, slope; /* the slope has no cells if it is not wanted */
};

static void follow_row(const struct inversion *inversion, int i) {
    const struct ga_gram *gram = inversion->gram;
    const double *values = gram->values;
    double *slopes = inversion->slope.cells;
    int first = ga_panel_first(gram, &inversion->panel, i);
    for (int j = first; j <= i && j < inversion->panel.end; j++) {
        int from = ga_max(first, gram->first[j]);
        size_t mine = ga_gram_offset(gram, i, from);
        size_t theirs = ga_gram_offset(gram, j, from);
        size_t cell = ga_gram_offset(gram, i, j);
        size_t pivot = ga_gram_offset(gram, j, j);
        double rest = -slopes[cell] - ga_dot(slopes + mine, values + theirs, j - from) -
                      ga_dot(values + mine, slopes + theirs, j - from);
        slopes[cell] = (j < i ? rest - values[cell] * slopes[pivot] : rest / 2) / values[pivot];
    }
}

/* Turns V into the slope of the factor. */
static void follow_factor(struct inversion *inversion) {
    const struct ga_gram *gram = inversion->gram;
    struct ga_panel *panel = &inversion->panel;
    double *value = inversion->value.columns;
    double *slope = inversion->slope.columns;
    for (int start = 0; start < gram->genes; start = panel->end) {
        *panel = ga_panel_at(gram, start);
        for (int a = 0; a < panel->count; a++)
            follow_row(inversion, panel->rows[a]);
        ga_panel_aim(gram, panel, inversion->slope.cells);
        for (int j = start; j < panel->end; j++) {
            ga_panel_column(gram, panel, gram->values, j, value);
            ga_panel_column(gram, panel, inversion->slope.cells, j, slope);
            ga_dense_add(gram->dense, 1, slope, value);
            ga_dense_add(gram->dense, 1, value, slope);
        }
        ga_dense_flush(gram->dense);
    }
}

static void gather_columns(const struct inversion *inversion, const struct track *track) {
    const struct ga_panel *panel = &inversion->panel;
    for (int j = panel->start; j < panel->end; j++)
        ga_panel_column(inversion->gram, panel, track->cells, j,
                        track->columns + ga_row(j - panel->start, panel->below));
    memset(track->products, 0, ga_row(GA_DENSE_DEPTH, panel->below) * sizeof(double));
}

static void multiply_below(const struct inversion *inversion) {
    const struct ga_gram *gram = inversion->gram;
    const struct track *value = &inversion->value;
    const struct track *slope = &inversion->slope;
    int width = inversion->panel.end - inversion->panel.start;
    gather_columns(inversion, value);
    ga_panel_aim(gram, &inversion->panel, value->cells);
    ga_dense_multiply(gram->dense, value->columns, width, value->products);
    if (!slope->cells)
        return;
    gather_columns(inversion, slope);
    ga_dense_multiply(gram->dense, slope->columns, width, slope->products);
    ga_panel_aim(gram, &inversion->panel, slope->cells);
    ga_dense_multiply(gram->dense, value->columns, width, slope->products);
}

/* Reads a track's part of column j, over the pivot. The inverse starts with what the rows below the
 * panel give each other. */
static void read_column(const struct inversion *inversion, const struct track *track, int j,
                        double pivot) {
    const struct ga_gram *gram = inversion->gram;
    const struct ga_panel *panel = &inversion->panel;
    const double *products = track->products + ga_row(j - panel->start, panel->below);
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        track->factor[i] =
            j < gram->first[i] ? 0 : track->cells[ga_gram_offset(gram, i, j)] / pivot;
        track->inverse[i] = i < panel->end ? 0 : -*products++ / pivot;
    }
}

/* y -= A x, where A is the part of `cells` past column j that has a row or column in the panel. */
static void subtract_product(const struct inversion *inversion, const double *cells, int j,
                             const double *x, double *y) {
    const struct ga_panel *panel = &inversion->panel;
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        if (j < inversion->gram->first[i])
            continue;
        const double *row = cells + ga_gram_offset(inversion->gram, i, j + 1);
        int length = ga_min(i, panel->end) - (j + 1);
        y[i] -= ga_dot(row, x + j + 1, length + (i < panel->end));
        ga_add_multiple(y + j + 1, -x[i], row, length);
    }
}

static double column_dot(const struct ga_panel *panel, int j, const double *x, const double *y) {
    double sum = 0;
    for (int a = j + 1 - panel->start; a < panel->count; a++)
        sum += x[panel->rows[a]] * y[panel->rows[a]];
    return sum;
}

static void write_column(const struct inversion *inversion, const struct track *track, int j,
                         double diagonal) {
    const struct ga_gram *gram = inversion->gram;
    const struct ga_panel *panel = &inversion->panel;
    track->inverse[j] = diagonal;
    for (int a = j - panel->start; a < panel->count; a++)
        if (j >= gram->first[panel->rows[a]])
            track->cells[ga_gram_offset(gram, panel->rows[a], j)] = track->inverse[panel->rows[a]];
}

/* The value's track holds column j as read_column left it. */
static void read_slopes(const struct inversion *inversion, int j, double pivot, double growth) {
    const struct ga_panel *panel = &inversion->panel;
    read_column(inversion, &inversion->slope, j, pivot);
    for (int a = j + 1 - panel->start; a < panel->count; a++) {
        int i = panel->rows[a];
        inversion->slope.factor[i] -= growth * inversion->value.factor[i];
        inversion->slope.inverse[i] -= growth * inversion->value.inverse[i];
    }
}

static void invert_column(const struct inversion *inversion, int j) {
    const struct ga_panel *panel = &inversion->panel;
    const struct track *value = &inversion->value;
    const struct track *slope = &inversion->slope;
    size_t diagonal = ga_gram_offset(inversion->gram, j, j);
    double pivot = value->cells[diagonal];
    double growth = slope->cells ? slope->cells[diagonal] / pivot : 0; /* the pivot's, relative */
    read_column(inversion, value, j, pivot);
    if (slope->cells)
        read_slopes(inversion, j, pivot, growth);
    subtract_product(inversion, value->cells, j, value->factor, value->inverse);
    write_column(inversion, value, j,
                 1 / (pivot * pivot) - column_dot(panel, j, value->factor, value->inverse));
    if (!slope->cells)
        return;
    subtract_product(inversion, slope->cells, j, value->factor, slope->inverse);
    subtract_product(inversion, value->cells, j, slope->factor, slope->inverse);
    write_column(inversion, slope, j,
                 -2 * growth / (pivot * pivot) -
                     column_dot(panel, j, slope->factor, value->inverse) -
                     column_dot(panel, j, value->factor, slope->inverse));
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
              (!middle || open_track(&inversion.slope, gram, middle));
    if (ok && middle)
        follow_factor(&inversion);
    for (int panel = ga_divide_up(gram->genes, GA_DENSE_DEPTH) - 1; ok && panel >= 0; panel--) {
        inversion.panel = ga_panel_at(gram, panel * GA_DENSE_DEPTH);
        multiply_below(&inversion);
        for (int j = inversion.panel.end - 1; j >= inversion.panel.start; j--)
            invert_column(&inversion, j);
    }
    free(inversion.value.factor);
    free(inversion.slope.factor);
    return ok;
}

bool ga_gram_invert(struct ga_gram *gram, double *middle) {
    ga_gram_factor(gram, GA_LEAST_PIVOT);
    return ga_gram_invert_factor(gram, middle);
}

double ga_gram_value(const struct ga_gram *gram, int gene, int other) {
    int row = ga_max(gram->position[gene], gram->position[other]);
    int column = ga_min(gram->position[gene], gram->position[other]);
    return column < gram->first[row] ? 0 : gram->values[ga_gram_offset(gram, row, column)];
}
