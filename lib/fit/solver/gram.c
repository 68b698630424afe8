#include "lib/fit/solver/solver.h"

#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/fit/solver/panel.h"

/* Genes go by the last set that uses them. Those of one molecule then form a block, and those that
 * many share come late, where their long rows fill nothing else in. */
static bool order_genes(struct ga_gram *gram, const struct ga_linear_fit *fit) {
    double *last_use = calloc((size_t)fit->genes, sizeof *last_use);
    for (int i = 0; last_use && i < fit->set_count; i++)
        for (int column = 0; column < fit->sets[i].columns; column++) {
            double *key = &last_use[fit->sets[i].column_genes[column]];
            *key = i + (*key > 0 ? 0.5 : 0.25); /* newcomers before old hands */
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

static void reach_back(struct ga_gram *gram, const int *genes, int count) {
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
        reach_back(gram, fit->sets[i].column_genes, fit->sets[i].columns);
    for (int g = 0; g < fit->genes; g++)
        if (fit->partners[g] != GA_NO_PARTNER)
            reach_back(gram, (const int[]){g, fit->partners[g]}, 2);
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

static double *cell_at(const struct ga_gram *gram, int row, int column) {
    return gram->values + ga_gram_offset(gram, row, column);
}

double *ga_gram_cell(const struct ga_gram *gram, int gene, int other) {
    int a = gram->position[gene];
    int b = gram->position[other];
    return cell_at(gram, ga_max(a, b), ga_min(a, b));
}

void ga_gram_add_block(struct ga_gram *gram, const struct ga_linear_set *set, const double *block,
                       double factor) {
    for (int i = 0; i < set->columns; i++)
        for (int j = 0; j <= i; j++)
            *ga_gram_cell(gram, set->column_genes[i], set->column_genes[j]) += factor * *block++;
}

/* The part of row i that lies in the panel. `floors` are the least pivots, squared. */
static void factor_row(struct ga_gram *gram, const struct ga_panel *panel, int i,
                       const double *floors) {
    int first = ga_panel_first(gram, panel, i);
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
        struct ga_panel panel = ga_panel_at(gram, start);
        for (int a = 0; a < panel.count; a++)
            factor_row(gram, &panel, panel.rows[a], floors);
        ga_panel_aim(gram, &panel, gram->values);
        for (int j = start; j < panel.end; j++) {
            ga_panel_column(gram, &panel, gram->values, j, column);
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
