/* RAGTAG's -y file. It lists every pair of rows, so it is written piece by piece. */
#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/io/output.h"
#include "lib/torsion/gena/writers.h"

enum { PIECE_BYTES = 1 << 16 };

struct fit_file {
    const struct ga_legacy_result *result;
    struct ga_output output;
    struct ga_buffer text;
    size_t first; /* rows are numbered across datasets; this is the current dataset's first */
};

static bool flush(struct fit_file *file, struct ga_error *error) {
    bool ok = ga_output_write(&file->output, &file->text, error);
    file->text.size = 0;
    return ok;
}

/* RAGTAG's sum of V (1 + cos(n angle)), with V signed. */
static double torsion_energy(const struct ga_legacy_result *result,
                             const struct ga_dataset *dataset, const double *angles) {
    double energy = 0;
    for (int i = 0; i < dataset->angle_count; i++) {
        const struct ga_torsion_type *type = &result->model->types[dataset->angle_types[i]];
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            if (type->genes[n] >= 0)
                energy += result->amplitudes[type->genes[n]] * (1 + ga_cos_degrees(n * angles[i]));
    }
    return energy;
}

/* `residuals` holds those of the dataset's earlier rows, and gets this row's. */
static void print_row(struct fit_file *file, const struct ga_dataset *dataset, int row,
                      double *residuals) {
    const double *angles = ga_conformer(dataset, row);
    const double *energies = angles + dataset->angle_count;
    const double *reference = dataset->values + dataset->angle_count;
    double target = (energies[0] - reference[0]) - (energies[1] - reference[1]);
    double torsions = torsion_energy(file->result, dataset, angles);
    residuals[row] = target - torsions;

    size_t number = file->first + (size_t)row;
    ga_buffer_print(&file->text,
                    "dE for Conf %zu:  %g; Parameters Energy for Conf %zu: %g\n"
                    "; MM0 Energy for Conf %zu: %g\n"
                    "; MM Energy for Conf %zu: %g\n",
                    number, target, number, torsions, number, energies[1], number,
                    energies[1] + torsions);
    for (int other = 0; other < row; other++)
        ga_buffer_print(&file->text, "REE for Conf %zu and %zu: %g\n", number,
                        file->first + (size_t)other, fabs(residuals[row] - residuals[other]));
}

static bool write_dataset(struct fit_file *file, const struct ga_dataset *dataset,
                          struct ga_error *error) {
    double *residuals = calloc((size_t)dataset->rows, sizeof *residuals);
    bool ok = residuals || GA_NO_MEMORY(error);
    for (int row = 0; ok && row < dataset->rows; row++) {
        print_row(file, dataset, row, residuals);
        ok = file->text.size < PIECE_BYTES || flush(file, error);
    }
    file->first += (size_t)dataset->rows;
    free(residuals);
    return ok;
}

bool ga_legacy_write_fit(const struct ga_legacy_result *result, const char *path,
                         struct ga_error *error) {
    const struct ga_torsion_model *model = result->model;
    struct fit_file file = {.result = result};
    bool ok = ga_output_open(&file.output, path, error);
    ga_buffer_print(&file.text, "DATASET 0:\n"); /* RAGTAG heads no other dataset */
    for (int i = 0; ok && i < model->dataset_count; i++)
        ok = write_dataset(&file, &model->datasets[i], error);
    ga_buffer_print(&file.text, "Scores per Datasets:\n");
    for (int i = 0; i < model->dataset_count; i++)
        ga_buffer_print(&file.text, "%6d%18g\n\n", i, result->dataset_scores[i]);
    ok = ok && flush(&file, error) && ga_output_sync(&file.output, error) &&
         ga_output_publish(&file.output, error);
    ga_output_release(&file.output);
    ga_buffer_free(&file.text);
    return ok;
}
