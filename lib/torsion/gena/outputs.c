/* The files that genA and RAGTAG write. */
#include <stdlib.h>
#include <string.h>

#include "lib/io/output.h"
#include "lib/torsion/gena/gena.h"
#include "lib/torsion/report/report.h"

/* --- The result */

struct entry {
    const char *label;
    int class_index;
};

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const struct entry *)left)->label, ((const struct entry *)right)->label);
}

static bool order_classes(struct ga_legacy_result *result) {
    const struct ga_labels *labels = &result->run->labels;
    size_t count = (size_t)result->model->class_count;
    struct entry *entries = calloc(count, sizeof *entries);
    if (!entries)
        return false;
    for (int i = 0; i < labels->count; i++) {
        const struct ga_label *label = labels->items[i];
        struct entry *entry = &entries[label->class_index];
        if (!entry->label || strcmp(label->name, entry->label) < 0)
            *entry = (struct entry){label->name, label->class_index};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++)
        result->class_order[i] = entries[i].class_index;
    free(entries);
    return true;
}

bool ga_legacy_conclude(struct ga_legacy_result *result, const struct ga_legacy_run *run,
                        struct ga_buffer *warnings, struct ga_error *error) {
    const struct ga_torsion_model *model = ga_torsion_model_of(&run->problem);
    *result = (struct ga_legacy_result){
        .run = run,
        .model = model,
        .amplitudes = calloc((size_t)model->genes, sizeof(double)),
        .dataset_scores = calloc((size_t)model->dataset_count, sizeof(double)),
        .class_order = calloc((size_t)model->class_count, sizeof(int)),
    };
    if (!result->amplitudes || !result->dataset_scores || !result->class_order)
        return GA_NO_MEMORY(error);
    /* A float times 1e6 is exact in double, so this rounds as printf does. */
    for (int g = 0; g < model->genes; g++)
        result->amplitudes[g] = rint(ga_legacy_genome(run, 0)[g] * 1e6) / 1e6;
    struct ga_review review;
    bool ok = ga_review_genes(&review, &run->problem, result->amplitudes, NULL) &&
              order_classes(result) && ga_torsion_warn(&review, warnings);
    for (int i = 0; ok && i < model->dataset_count; i++)
        result->dataset_scores[i] = review.datasets[i].scores.fitted;
    result->score = review.total.fitted;
    ga_review_free(&review);
    return ok || GA_NO_MEMORY(error);
}

void ga_legacy_result_free(struct ga_legacy_result *result) {
    free(result->amplitudes);
    free(result->dataset_scores);
    free(result->class_order);
    *result = (struct ga_legacy_result){0};
}

/* --- The restart file, the frcmod, the scores and the log */

static bool write_and_free(const char *path, struct ga_buffer *contents, struct ga_error *error) {
    bool ok = ga_write_file(path, contents, error);
    ga_buffer_free(contents);
    return ok;
}

static void print_genes(const struct ga_legacy_run *run, const float *genome,
                        struct ga_buffer *out) {
    for (int g = 0; g < run->problem.genes; g++)
        ga_buffer_print(out, "%9g ", genome[g]);
}

static void print_genes_by_label(const struct ga_legacy_run *run, const float *genome,
                                 struct ga_buffer *out) {
    for (int i = 0; i < run->labels.count; i++) {
        const struct ga_label *label = run->labels.items[i];
        for (int t = 0; t < label->term_count; t++)
            ga_buffer_print(out, "%9g ", genome[label->terms[t].gene]);
    }
}

/* RAGTAG follows the population with as many discarded children. Ours are gone by now, so the
 * population is listed twice. */
static void print_ragtag_restart(const struct ga_legacy_run *run, struct ga_buffer *out) {
    int size = run->population.header.settings.population;
    for (int row = 0; row < 4 * size; row++) {
        if (row == 2 * size)
            ga_buffer_print(out, "\n\n\n\n\n");
        const float *genome = ga_legacy_genome(run, row % size);
        (row < 2 * size ? print_genes : print_genes_by_label)(run, genome, out);
        ga_buffer_print(out, "\n");
    }
}

bool ga_legacy_write_restart(const struct ga_legacy_result *result, const char *path,
                             struct ga_error *error) {
    const struct ga_legacy_run *run = result->run;
    struct ga_buffer out = {0};
    if (run->parmfile.convention == GA_RAGTAG)
        print_ragtag_restart(run, &out);
    else
        for (int rank = 0; rank < run->population.header.settings.population; rank++)
            ga_buffer_add(&out, ga_legacy_genome(run, rank),
                          (size_t)run->problem.genes * sizeof(float));
    return write_and_free(path, &out, error);
}

static void print_terms(const struct ga_legacy_result *result, int rank, struct ga_buffer *out) {
    const float *genome = ga_legacy_genome(result->run, rank);
    for (int i = 0; i < result->model->class_count; i++) {
        const struct ga_torsion_class *torsion = &result->model->classes[result->class_order[i]];
        for (int t = 0; t < torsion->term_count; t++) {
            int n = torsion->terms[t].periodicity;
            double amplitude = genome[torsion->terms[t].genes[GA_COSINE]];
            /* The legacy %12.6f, but a huge amplitude cannot run into the divider. */
            ga_buffer_print(out, "%s%8d %11.6f%8d%5d\n", ga_padded_type_name(&torsion->type).text,
                            1, fabs(amplitude), amplitude < 0 ? 180 : 0,
                            t + 1 < torsion->term_count ? -n : n);
        }
    }
}

bool ga_legacy_write_frcmod(const struct ga_legacy_result *result, const char *path,
                            struct ga_error *error) {
    struct ga_buffer out = {0};
    ga_buffer_print(&out, "Torsions fitted by ga-gena, score %.8f kcal/mol\nDIHE\n", result->score);
    print_terms(result, 0, &out);
    ga_buffer_print(&out, "\n");
    return write_and_free(path, &out, error);
}

bool ga_legacy_write_scores(const struct ga_legacy_result *result, const char *path,
                            struct ga_error *error) {
    return ga_write_file(path, &result->run->scores, error);
}

bool ga_legacy_write_log(const struct ga_legacy_result *result, const char *path,
                         struct ga_error *error) {
    const struct ga_legacy_run *run = result->run;
    const struct ga_header *header = &run->population.header;
    struct ga_buffer out = {0};
    ga_parmfile_describe(&run->parmfile, &out);
    ga_buffer_print(&out, "Generations run: %d\n\nFinal parameters, best first\n\n",
                    header->generation);
    int count = strcmp(path, "-") == 0 ? 1 : header->settings.population;
    for (int rank = 0; rank < count; rank++) {
        ga_buffer_print(&out, "chromosome: %d\n%sScore: %f\n", rank,
                        run->parmfile.convention == GA_RAGTAG ? "Average " : "",
                        ga_legacy_score(run, rank));
        print_terms(result, rank, &out);
    }
    ga_buffer_print(&out, "\n\nga-gena took %.0f milli seconds\n", 1e3 * run->seconds);
    return write_and_free(path, &out, error);
}

/* --- RAGTAG's -y file. It lists every pair of rows, so it is written piece by piece. */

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
        const struct ga_torsion_class *torsion = ga_class_of_angle(result->model, dataset, i);
        for (int t = 0; t < torsion->term_count; t++) {
            const struct ga_fitted_term *term = &torsion->terms[t];
            energy += result->amplitudes[term->genes[GA_COSINE]] *
                      (1 + ga_term_column(term, GA_COSINE, angles[i]));
        }
    }
    return energy;
}

/* `residuals` holds those of the dataset's earlier rows, and gets this row's. */
static void print_row(struct fit_file *file, const struct ga_dataset *dataset, int row,
                      double *residuals) {
    const struct ga_dataset_row *own = &dataset->conformers[row], *first = dataset->conformers;
    double target = (own->qm_energy - first->qm_energy) - (own->mm_energy - first->mm_energy);
    double torsions = torsion_energy(file->result, dataset, ga_row_angles(dataset, row));
    residuals[row] = target - torsions;

    size_t number = file->first + (size_t)row;
    ga_buffer_print(&file->text,
                    "dE for Conf %zu:  %g; Parameters Energy for Conf %zu: %g\n"
                    "; MM0 Energy for Conf %zu: %g\n"
                    "; MM Energy for Conf %zu: %g\n",
                    number, target, number, torsions, number, own->mm_energy, number,
                    own->mm_energy + torsions);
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
