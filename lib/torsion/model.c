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

void ga_torsion_type_text(const struct ga_torsion_type *type, bool padded,
                          char text[GA_TYPE_TEXT_SIZE]) {
    snprintf(text, GA_TYPE_TEXT_SIZE,
             padded ? "%-2.2s-%-2.2s-%-2.2s-%-2.2s" : "%.2s-%.2s-%.2s-%.2s", type->atoms[0],
             type->atoms[1], type->atoms[2], type->atoms[3]);
}

/* Atom types name genes, and so columns: nothing in one may part cells or open a comment. */
static bool is_atom_type(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (text[i] <= ' ' || text[i] > '~' || strchr(",;|\"#:", text[i]))
            return false;
    return length <= 2 && ga_count_digits(text) < length;
}

/* Splits on dashes, not by column: real files pad on either side of an atom type, or not at all. */
size_t ga_torsion_type_parse(struct ga_torsion_type *type, const char *text) {
    const char *at = text;
    memset(type->atoms, 0, sizeof type->atoms);
    for (int i = 0; i < 4; i++) {
        at += strspn(at, GA_BLANKS);
        size_t length = strcspn(at, "-" GA_BLANKS);
        if (!is_atom_type(at, length))
            return 0;
        memcpy(type->atoms[i], at, length);
        at += length;
        if (i < 3)
            at += strspn(at, GA_BLANKS);
        if ((*at == '-') != (i < 3))
            return 0;
        at += i < 3;
    }
    return (size_t)(at - text);
}

bool ga_torsion_types_alike(const struct ga_torsion_type *a, const struct ga_torsion_type *b) {
    bool forwards = true;
    bool backwards = true;
    for (int i = 0; i < 4; i++) {
        forwards = forwards && memcmp(a->atoms[i], b->atoms[i], 2) == 0;
        backwards = backwards && memcmp(a->atoms[i], b->atoms[3 - i], 2) == 0;
    }
    return forwards || backwards;
}

int ga_torsion_find_type(const struct ga_torsion_model *model, const struct ga_torsion_type *type) {
    for (int i = 0; i < model->type_count; i++)
        if (ga_torsion_types_alike(&model->types[i], type))
            return i;
    return -1;
}
