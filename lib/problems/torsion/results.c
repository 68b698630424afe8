/* Writes up a torsion fit: the frcmod and each dataset's scores. */
#include <stdlib.h>

#include "lib/base/numbers.h"
#include "lib/files/json.h"
#include "lib/problems/findings.h"
#include "lib/problems/torsion/frcmod.h"
#include "lib/problems/torsion/torsion.h"

struct scores {
    double no_torsions, fitted;
};

static void print_table(const struct ga_torsion_model *model, const struct scores *scores,
                        struct ga_buffer *out) {
    int width = (int)strlen("dataset");
    for (int i = 0; i < model->dataset_count; i++)
        width = ga_max(width, (int)strlen(model->datasets[i].name));
    ga_buffer_print(out, "%-*s  conformers  weight  no torsions      fitted\n", width, "dataset");
    size_t conformers = 0;
    struct scores total = {0, 0};
    for (int i = 0; i < model->dataset_count; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        ga_buffer_print(out, "%-*s  %10d  %6g  %11.6f  %10.6f\n", width, dataset->name,
                        dataset->rows, dataset->weight, scores[i].no_torsions, scores[i].fitted);
        conformers += (size_t)dataset->rows;
        total.no_torsions += scores[i].no_torsions;
        total.fitted += scores[i].fitted;
    }
    ga_buffer_print(out, "%-*s  %10zu  %6s  %11.6f  %10.6f  kcal/mol\n", width, "total", conformers,
                    "", total.no_torsions, total.fitted);
}

static void print_tsv(const struct ga_torsion_model *model, const struct scores *scores,
                      struct ga_buffer *out) {
    ga_buffer_print(out, "dataset\tconformers\tweight\tno_torsions\tfitted\n");
    for (int i = 0; i < model->dataset_count; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        ga_buffer_print(out, "%s\t%d\t%.15g\t%.8f\t%.8f\n", dataset->name, dataset->rows,
                        dataset->weight, scores[i].no_torsions, scores[i].fitted);
    }
}

static void print_json_datasets(const struct ga_torsion_model *model, const struct scores *scores,
                                struct ga_buffer *out) {
    ga_buffer_print(out, "  \"datasets\": [");
    for (int i = 0; i < model->dataset_count; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        ga_buffer_print(out, "%s\n    {\"name\": ", i > 0 ? "," : "");
        ga_json_string(out, dataset->name);
        ga_buffer_print(out,
                        ", \"conformers\": %d, \"weight\": %.15g, \"no_torsions\": ", dataset->rows,
                        dataset->weight);
        ga_print_real(out, scores[i].no_torsions);
        ga_buffer_print(out, ", \"fitted\": ");
        ga_print_real(out, scores[i].fitted);
        ga_buffer_print(out, "}");
    }
    ga_buffer_print(out, "\n  ],\n");
}

static void print_json_amplitudes(const struct ga_problem *problem, const double *amplitudes,
                                  struct ga_buffer *out) {
    ga_buffer_print(out, "  \"amplitudes\": {");
    for (int g = 0; g < problem->declared_genes; g++) {
        ga_buffer_print(out, "%s\n    ", g > 0 ? "," : "");
        ga_json_string(out, problem->declared[g].name.text);
        ga_buffer_print(out, ": %.8f", amplitudes[g]);
    }
    ga_buffer_print(out, "\n  },\n");
}

bool ga_torsion_report(const struct ga_problem *problem, const float *genome,
                       struct ga_findings *findings) {
    const struct ga_torsion *torsion = problem->data;
    const struct ga_torsion_model *model = &torsion->model;
    double *amplitudes = calloc((size_t)problem->declared_genes, sizeof *amplitudes);
    struct scores *scores = calloc((size_t)model->dataset_count, sizeof *scores);
    bool ok = amplitudes && scores;

    for (int g = 0; ok && g < problem->declared_genes; g++) {
        const struct ga_declared_gene *gene = &problem->declared[g];
        amplitudes[g] = ga_frcmod_round(gene->slot == GA_FIXED ? gene->value : genome[gene->slot]);
    }
    for (int i = 0; ok && i < model->dataset_count; i++) {
        scores[i].no_torsions = ga_linear_set_score(&torsion->design[i], NULL);
        scores[i].fitted = ga_linear_set_score(&torsion->design[i], amplitudes);
        findings->score += scores[i].fitted;
        ok = !isnan(scores[i].no_torsions + scores[i].fitted);
    }
    if (ok) {
        ga_frcmod_print(model, amplitudes, findings->score,
                        ga_findings_add_file(findings, GA_FRCMOD_FILE));
        print_tsv(model, scores, ga_findings_add_file(findings, GA_DATASETS_FILE));
        print_table(model, scores, &findings->table);
        print_json_datasets(model, scores, &findings->summary);
        print_json_amplitudes(problem, amplitudes, &findings->summary);
        ok = ga_torsion_warn(problem, amplitudes, &findings->warnings);
    }
    free(amplitudes);
    free(scores);
    return ok;
}
