#include "lib/torsion/report/conformer_table.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

/* kcal/mol. A mistyped E_QM must not shift every other conformer of its dataset. */
static const double wild_residual = 20;

double ga_reference_energy(const struct ga_review *review, int dataset) {
    const struct ga_dataset *data = &review->model->datasets[dataset];
    double lowest = INFINITY;
    double lowest_tame = INFINITY;
    for (int row = 0; row < data->rows; row++) {
        if (ga_row_weight(data->row_weights, row) == 0)
            continue;
        lowest = fmin(lowest, ga_quantum_energy(data, row));
        if (fabs(review->datasets[dataset].after[row]) <= wild_residual)
            lowest_tame = fmin(lowest_tame, ga_quantum_energy(data, row));
    }
    return isinf(lowest_tame) ? lowest : lowest_tame;
}

const char *ga_portable_file_name(const struct ga_torsion_model *model, int file) {
    const char *name = model->files[file];
    return *name == '/' ? ga_base_name(name) : name;
}

/* A tab and six decimals, several times quicker than printf. */
static void print_energy(double energy, struct ga_buffer *out) {
    if (!(fabs(energy) < 1e9)) {
        ga_buffer_print(out, "\t%.6f", energy);
        return;
    }
    long long millionths = llrint(energy * 1e6);
    ga_buffer_add(out, "\t", 1);
    ga_print_scaled(out, millionths < 0, (uint64_t)llabs(millionths), 6);
}

static void make_cell(const char *text, struct ga_buffer *cell) {
    cell->size = 0;
    ga_tsv_text(cell, text);
}

static void print_dataset(const struct ga_review *review, int index, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_dataset *dataset = &model->datasets[index];
    const struct ga_row_source *sources = dataset->sources;
    const char *use = index < ga_fitted_datasets(model) ? "fit" : "test";
    double reference = ga_reference_energy(review, index);
    struct ga_buffer name = {0};
    struct ga_buffer file = {0};
    make_cell(dataset->name, &name);
    for (int row = 0; row < dataset->rows && !name.failed; row++) {
        if (sources && (row == 0 || sources[row].file != sources[row - 1].file))
            make_cell(ga_portable_file_name(model, sources[row].file), &file);
        if (sources && !file.failed)
            ga_buffer_print(out, "%s\t%d\t%s\t%d", name.data, row + 1, file.data,
                            sources[row].line);
        else
            ga_buffer_print(out, "%s\t%d\tNA\tNA", name.data, row + 1);
        ga_buffer_print(out, "\t%.8g\t%s", ga_row_weight(dataset->row_weights, row), use);
        double qm = ga_quantum_energy(dataset, row) - reference;
        double before = review->datasets[index].before[row];
        double after = review->datasets[index].after[row];
        const double cells[] = {qm, qm - before, qm - after, before, after};
        for (int c = 0; c < 5; c++)
            print_energy(cells[c], out);
        ga_buffer_add(out, "\n", 1);
    }
    out->failed = out->failed || name.failed || file.failed;
    ga_buffer_free(&name);
    ga_buffer_free(&file);
}

void ga_print_conformers_tsv(const struct ga_review *review, struct ga_buffer *out) {
    ga_buffer_print(out, "dataset\tconformer\tfile\tline\tweight\tuse\tqm\tmm_before\tmm_after\t"
                         "residual_before\tresidual_after\n");
    for (int i = 0; i < review->model->dataset_count; i++)
        print_dataset(review, i, out);
}
