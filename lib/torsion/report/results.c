/* Writes up torsion parameters: the frcmod, the tables and the members of summary.json. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/engine/report/report.h"
#include "lib/io/output.h"
#include "lib/torsion/report/internal.h"

/* --- Each dataset's scores */

static void print_row(const struct ga_review *review, int width, const char *name,
                      size_t conformers, const char *weight, const struct ga_scores *scores,
                      struct ga_buffer *out) {
    ga_buffer_print(out, "%-*s  %10zu  %6s  %11.6f", width, name, conformers, weight,
                    scores->no_torsions);
    if (review->model->has_base)
        ga_buffer_print(out, "  %10.6f", scores->base);
    ga_buffer_print(out, "  %10.6f", scores->fitted);
    if (!isnan(scores->held_out))
        ga_buffer_print(out, "  %10.6f", scores->held_out);
}

static void print_rows(const struct ga_review *review, int width, int first, int end,
                       struct ga_buffer *out) {
    for (int i = first; i < end; i++) {
        const struct ga_dataset *dataset = &review->model->datasets[i];
        char weight[32];
        ga_format(weight, sizeof weight, "%g", dataset->weight);
        print_row(review, width, dataset->name, (size_t)dataset->rows, weight,
                  &review->datasets[i].scores, out);
        ga_buffer_print(out, "\n");
    }
    size_t conformers = (size_t)ga_count_conformers(review->model, first, end);
    print_row(review, width, first == 0 ? "total" : "test", conformers, "",
              first == 0 ? &review->total : &review->test, out);
    ga_buffer_print(out, "  kcal/mol\n");
}

void ga_print_scores_table(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    int width = (int)strlen("dataset");
    for (int i = 0; i < model->dataset_count; i++)
        width = ga_max(width, (int)strlen(model->datasets[i].name));
    ga_buffer_print(out, "%-*s  conformers  weight  no torsions%s      fitted%s\n", width,
                    "dataset", model->has_base ? "        base" : "",
                    isnan(review->total.held_out) ? "" : "    held out");
    print_rows(review, width, 0, ga_fitted_datasets(model), out);
    if (model->test_count > 0)
        print_rows(review, width, ga_fitted_datasets(model), model->dataset_count, out);
}

static void print_datasets_tsv(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    ga_buffer_print(out, "dataset\tconformers\tweight\tno_torsions\tfitted\tbase\theld_out\t"
                         "left_out\tuse\n");
    for (int i = 0; i < model->dataset_count; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        const struct ga_scores *scores = &review->datasets[i].scores;
        ga_tsv_text(out, dataset->name);
        ga_buffer_print(out, "\t%d\t%.15g", dataset->rows, dataset->weight);
        const double cells[] = {scores->no_torsions, scores->fitted, scores->base, scores->held_out,
                                scores->left_out};
        for (int c = 0; c < 5; c++)
            ga_buffer_print(out, isnan(cells[c]) ? "\tNA" : "\t%.8f", cells[c]);
        ga_buffer_print(out, "\t%s\n", i < ga_fitted_datasets(model) ? "fit" : "test");
    }
}

static void add_datasets(const struct ga_review *review, const char *key, int first, int end,
                         struct ga_json *summary) {
    json_t *list = json_array();
    for (int i = first; i < end; i++) {
        const struct ga_dataset *dataset = &review->model->datasets[i];
        const struct ga_scores *scores = &review->datasets[i].scores;
        struct ga_json entry = {0};
        ga_json_set(&entry, "name", ga_json_text(dataset->name));
        ga_json_set(&entry, "conformers", json_integer(dataset->rows));
        ga_json_set(&entry, "weight", ga_json_number(dataset->weight));
        ga_json_set(&entry, "no_torsions", ga_json_number(scores->no_torsions));
        ga_json_set(&entry, "fitted", ga_json_number(scores->fitted));
        ga_json_set(&entry, "base", ga_json_number(scores->base));
        ga_json_set(&entry, "held_out", ga_json_number(scores->held_out));
        ga_json_set(&entry, "left_out", ga_json_number(scores->left_out));
        summary->failed |= json_array_append_new(list, ga_json_take(&entry)) != 0;
    }
    ga_json_set(summary, key, list);
}

void ga_summarise_scores(const struct ga_review *review, struct ga_json *summary) {
    int fitted = ga_fitted_datasets(review->model);
    ga_json_set(summary, "base_score", ga_json_number(review->total.base));
    ga_json_set(summary, "left_out", ga_json_number(review->total.left_out));
    ga_json_set(summary, "test_score", ga_json_number(review->test.fitted));
    add_datasets(review, "datasets", 0, fitted, summary);
    add_datasets(review, "test_datasets", fitted, review->model->dataset_count, summary);
}

/* --- Each conformer's energies, before and after the fit */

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

static void print_conformers(const struct ga_review *review, int index, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_dataset *dataset = &model->datasets[index];
    const struct ga_dataset_row *conformers = dataset->conformers;
    bool has_files = model->file_count > 0;
    const char *use = index < ga_fitted_datasets(model) ? "fit" : "test";
    struct ga_buffer name = {0};
    struct ga_buffer file = {0};
    make_cell(dataset->name, &name);
    for (int row = 0; row < dataset->rows && !name.failed; row++) {
        if (has_files && (row == 0 || conformers[row].file != conformers[row - 1].file))
            make_cell(ga_portable_file_name(model, conformers[row].file), &file);
        if (has_files && !file.failed)
            ga_buffer_print(out, "%s\t%d\t%s\t%d", name.data, row + 1, file.data,
                            conformers[row].line);
        else
            ga_buffer_print(out, "%s\t%d\tNA\tNA", name.data, row + 1);
        ga_buffer_print(out, "\t%.8g\t%s", ga_row_weight(dataset->row_weights, row), use);
        double qm = conformers[row].qm_energy - review->datasets[index].lowest_qm_energy;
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

static void print_conformers_tsv(const struct ga_review *review, struct ga_buffer *out) {
    ga_buffer_print(out, "dataset\tconformer\tfile\tline\tweight\tuse\tqm\tmm_before\tmm_after\t"
                         "residual_before\tresidual_after\n");
    for (int i = 0; i < review->model->dataset_count; i++)
        print_conformers(review, i, out);
}

void ga_add_tsv_files(const struct ga_review *review, struct ga_findings *findings) {
    print_datasets_tsv(review, ga_findings_add_file(findings, GA_DATASETS_FILE));
    print_conformers_tsv(review, ga_findings_add_file(findings, GA_CONFORMERS_FILE));
}

/* --- Where each dataset's MM energies came from */

static const struct {
    const char *name, *meaning;
} protocols[] = {
    [GA_FROM_TRAINING_FILE] = {"training-file", "from a training file"},
    [GA_COMPUTED] = {"computed", "computed in vacuum from the topology, at each frame as given"},
    [GA_COMPUTED_RELAXED] = {"computed-relaxed",
                             "computed in vacuum from the topology, at frames that were relaxed"},
    [GA_SUPPLIED_WITH_ALL] = {"supplied-all", "supplied, with all of the old terms"},
    [GA_SUPPLIED_WITH_UNFITTED] = {"supplied-unfitted",
                                   "supplied, with the fitted periodicities zeroed"},
    [GA_SUPPLIED_WITH_NONE] = {"supplied-none", "supplied, with the fitted types zeroed"},
};

static json_t *json_by_dataset(const struct ga_torsion_model *model) {
    struct ga_json names = {0};
    for (int i = 0; i < model->dataset_count; i++)
        ga_json_set(&names, model->datasets[i].name,
                    json_string(protocols[model->datasets[i].protocol].name));
    return ga_json_take(&names);
}

static void print_users(const struct ga_torsion_model *model, enum ga_protocol protocol,
                        struct ga_buffer *out) {
    struct ga_name_list users = {0};
    for (int i = 0; i < model->dataset_count; i++)
        if (model->datasets[i].protocol == protocol)
            ga_name_list_add(&users, model->datasets[i].name);
    if (users.count == 0)
        return;
    ga_html_fact(out, "MM energies", "%s: ", protocols[protocol].meaning);
    struct ga_buffer names = {0};
    ga_name_list_print(&users, &names);
    if (names.failed)
        out->failed = true;
    else
        ga_html_text(out, names.data);
    ga_buffer_free(&names);
}

/* To the summary, and as rows of the page. Nothing for a training file. */
static void add_protocols(const struct ga_torsion_model *model, struct ga_findings *findings) {
    if (model->datasets[0].protocol == GA_FROM_TRAINING_FILE)
        return;
    ga_json_set(&findings->summary, "protocols", json_by_dataset(model));
    for (enum ga_protocol protocol = GA_COMPUTED; protocol <= GA_SUPPLIED_WITH_NONE; protocol++)
        print_users(model, protocol, &findings->page.provenance);
}

/* --- The whole report */

static double amplitude_of(const struct ga_review *review, int declared) {
    return review->amplitudes[declared];
}

/* To eight decimals, as in the frcmod. */
static json_t *json_by_gene(const struct ga_review *review,
                            double (*value_of)(const struct ga_review *, int)) {
    struct ga_json values = {0};
    for (int g = 0; g < review->problem->declared_genes; g++)
        ga_json_set(&values, review->problem->declared[g].name.text,
                    ga_json_number(rint(value_of(review, g) * 1e8) / 1e8));
    return ga_json_take(&values);
}

bool ga_torsion_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                       struct ga_findings *findings) {
    struct ga_review review;
    bool ok = ga_review_genes(&review, problem, outcome->genes, &outcome->validation) &&
              ga_torsion_warn(&review, &findings->warnings);
    if (ok) {
        ga_frcmod_print(review.model, review.series, outcome->score,
                        ga_findings_add_file(findings, GA_FRCMOD_FILE));
        ga_add_tsv_files(&review, findings);
        ga_print_scores_table(&review, &findings->table);
        ga_summarise_scores(&review, &findings->summary);
        ga_json_set(&findings->summary, "amplitudes", json_by_gene(&review, amplitude_of));
        ga_json_set(&findings->summary, "uncertainties", json_by_gene(&review, ga_amplitude_error));
        ga_add_torsion_page(&review, &findings->page);
        add_protocols(review.model, findings);
    }
    ga_review_free(&review);
    return ok;
}
