#include "lib/torsion/model.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/ops/op.h"
#include "lib/base/text.h"

void ga_torsion_model_free(struct ga_torsion_model *model) {
    for (int i = 0; i < model->dataset_count; i++) {
        free(model->datasets[i].angle_types);
        free(model->datasets[i].values);
        free(model->datasets[i].row_weights);
        free(model->datasets[i].sources);
    }
    for (int i = 0; i < model->file_count; i++)
        free(model->files[i]);
    free((void *)model->files);
    ga_buffer_free(&model->cautions);
    free(model->base);
    free(model->datasets);
    free(model->types);
    *model = (struct ga_torsion_model){0};
}

int ga_fitted_datasets(const struct ga_torsion_model *model) {
    return model->dataset_count - model->test_count;
}

int64_t ga_count_conformers(const struct ga_torsion_model *model, int first, int end) {
    int64_t count = 0;
    for (int i = first; i < end; i++)
        count += model->datasets[i].rows;
    return count;
}

const double *ga_conformer(const struct ga_dataset *dataset, int row) {
    return dataset->values + ga_row(row, dataset->angle_count + 2);
}

double ga_quantum_energy(const struct ga_dataset *dataset, int row) {
    return ga_conformer(dataset, row)[dataset->angle_count];
}

/* A row that is weighed down may hold a wild energy, which would take the others' digits. */
void ga_conformer_targets(const struct ga_dataset *dataset, double *targets) {
    int heaviest = 0;
    for (int row = 1; dataset->row_weights && row < dataset->rows; row++)
        if (dataset->row_weights[row] > dataset->row_weights[heaviest])
            heaviest = row;
    const double *origin = ga_conformer(dataset, heaviest) + dataset->angle_count;
    for (int row = 0; row < dataset->rows; row++) {
        const double *energies = ga_conformer(dataset, row) + dataset->angle_count;
        targets[row] = (energies[0] - origin[0]) - (energies[1] - origin[1]);
    }
}

int ga_torsion_add_file(struct ga_torsion_model *model, const char *name) {
    char **file = (char **)ga_array_push((void *)&model->files, &model->file_count, sizeof *file);
    if (file)
        *file = strdup(name);
    return file && *file ? model->file_count - 1 : -1;
}

int ga_torsion_find_type(const struct ga_torsion_model *model, const struct ga_torsion_type *type) {
    for (int i = 0; i < model->type_count; i++)
        if (ga_torsion_types_alike(&model->types[i], type))
            return i;
    return -1;
}
