#include "lib/torsion/design.h"

#include <stdlib.h>

#include "lib/base/maths.h"

/* `column_of` maps genes to this set's columns. It is all -1 on entry. */
static bool find_columns(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                         int *column_of, struct ga_linear_set *set) {
    for (int i = 0; i < dataset->angle_count; i++) {
        const int *genes = model->types[dataset->angle_types[i]].genes;
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            if (genes[n] < 0 || column_of[genes[n]] >= 0)
                continue;
            column_of[genes[n]] = set->columns;
            int *gene = ga_array_push(&set->column_genes, &set->columns, sizeof *gene);
            if (!gene)
                return false;
            *gene = genes[n];
        }
    }
    return set->columns > 0;
}

static bool add_sine_columns(const struct ga_torsion_model *model, struct ga_linear_set *set) {
    for (int column = 0, cosines = set->columns; column < cosines; column++) {
        int *gene = ga_array_push(&set->column_genes, &set->columns, sizeof *gene);
        if (!gene)
            return false;
        *gene = model->genes + set->column_genes[column];
    }
    return true;
}

static bool copy_weights(const struct ga_dataset *dataset, struct ga_linear_set *set) {
    size_t bytes = (size_t)set->rows * sizeof(double);
    set->row_weights = malloc(bytes);
    return set->row_weights && memcpy(set->row_weights, dataset->row_weights, bytes);
}

static bool fill_rows(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                      const int *column_of, struct ga_linear_set *set) {
    set->targets = calloc((size_t)set->rows, sizeof(double));
    set->cells = calloc(ga_row(set->rows, set->columns), sizeof(double));
    if (!set->targets || !set->cells)
        return false;
    ga_conformer_targets(dataset, set->targets);
    for (int row = 0; row < set->rows; row++) {
        const double *angles = ga_conformer(dataset, row);
        double *cells = set->cells + ga_row(row, set->columns);
        for (int i = 0; i < dataset->angle_count; i++) {
            const int *genes = model->types[dataset->angle_types[i]].genes;
            for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
                if (genes[n] < 0)
                    continue;
                cells[column_of[genes[n]]] += ga_cos_degrees(n * angles[i]);
                if (model->free_phases)
                    cells[set->columns / 2 + column_of[genes[n]]] += ga_sin_degrees(n * angles[i]);
            }
        }
    }
    return true;
}

double ga_torsion_design_bytes(const struct ga_torsion_model *model) {
    /* A cell is a double, and a float in the objective and again in a back end. */
    const double per_cell = 16;
    const double per_row = 48;
    int *last_user = calloc((size_t)model->genes, sizeof *last_user);
    double bytes = 0;
    for (int d = 0; last_user && d < ga_fitted_datasets(model); d++) {
        const struct ga_dataset *dataset = &model->datasets[d];
        double columns = 0;
        for (int i = 0; i < dataset->angle_count; i++) {
            const int *genes = model->types[dataset->angle_types[i]].genes;
            for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
                if (genes[n] < 0 || last_user[genes[n]] == d + 1)
                    continue;
                last_user[genes[n]] = d + 1;
                columns += 1 + model->free_phases;
            }
        }
        bytes += dataset->rows *
                 (per_cell * columns + per_row + dataset->angle_count * (double)sizeof(double));
    }
    free(last_user);
    return bytes;
}

struct ga_linear_set *ga_torsion_design(const struct ga_torsion_model *model) {
    struct ga_linear_set *sets = calloc((size_t)ga_fitted_datasets(model), sizeof *sets);
    int *column_of = malloc((size_t)model->genes * sizeof *column_of);
    bool ok = sets && column_of;
    if (ok)
        memset(column_of, -1, (size_t)model->genes * sizeof *column_of);
    for (int i = 0; ok && i < ga_fitted_datasets(model); i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        sets[i] = (struct ga_linear_set){.weight = dataset->weight, .rows = dataset->rows};
        ok = find_columns(model, dataset, column_of, &sets[i]) &&
             (!model->free_phases || add_sine_columns(model, &sets[i])) &&
             (!dataset->row_weights || copy_weights(dataset, &sets[i])) &&
             fill_rows(model, dataset, column_of, &sets[i]);
        for (int column = 0; column < sets[i].columns; column++)
            column_of[sets[i].column_genes[column] % model->genes] = -1;
    }
    free(column_of);
    if (ok)
        return sets;
    ga_linear_sets_free(sets, ga_fitted_datasets(model));
    return NULL;
}
