#include "lib/torsion/report/score_tables.h"

#include "lib/base/text.h"
#include "lib/io/json.h"
#include "lib/io/output.h"

static void print_row(const struct ga_review *review, int width, const char *name,
                      size_t conformers, const char *weight, const struct ga_scores *scores,
                      struct ga_buffer *out) {
    ga_buffer_print(out, "%-*s  %10zu  %6s  %11.6f", width, name, conformers, weight,
                    scores->no_torsions);
    if (review->model->base)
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
                    "dataset", model->base ? "        base" : "",
                    isnan(review->total.held_out) ? "" : "    held out");
    print_rows(review, width, 0, ga_fitted_datasets(model), out);
    if (model->test_count > 0)
        print_rows(review, width, ga_fitted_datasets(model), model->dataset_count, out);
}

void ga_print_scores_tsv(const struct ga_review *review, struct ga_buffer *out) {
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
