#include "lib/problems/torsion/torsion.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/problems/folding.h"
#include "lib/problems/torsion/design.h"
#include "lib/problems/torsion/frcmod_reader.h"
#include "lib/problems/torsion/training.h"

static bool torsion_compile(const struct ga_job *job, struct ga_buffer *payload,
                            struct ga_buffer *notes, struct ga_error *error) {
    struct ga_torsion_model model;
    bool ok = ga_training_read(&model, job->input, notes, error);
    if (ok)
        ga_torsion_model_encode(&model, payload);
    ga_torsion_model_free(&model);
    return ok;
}

/* A gene that several types share is named after the first. False if any gene has no type. */
static bool name_genes(const struct ga_torsion_model *model, struct ga_declared_gene *genes) {
    int named = 0;
    for (int i = 0; i < model->type_count; i++) {
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[i], false, text);
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            int gene = model->types[i].genes[n];
            if (gene >= 0 && genes[gene].name.text[0] == '\0') {
                snprintf(genes[gene].name.text, GA_GENE_NAME_SIZE, "%s:%d", text, n);
                named++;
            }
        }
    }
    return named == model->genes;
}

static bool torsion_open(struct ga_problem *problem, struct ga_fields *payload) {
    struct ga_torsion *torsion = calloc(1, sizeof *torsion);
    problem->data = torsion;
    if (!torsion || !ga_torsion_model_decode(&torsion->model, payload))
        return false;
    problem->declared_genes = torsion->model.genes;
    problem->declared = calloc((size_t)problem->declared_genes, sizeof *problem->declared);
    if (!problem->declared)
        return false;
    if (!name_genes(&torsion->model, problem->declared)) {
        payload->failed = true;
        return false;
    }
    return true;
}

static bool torsion_build(struct ga_problem *problem) {
    struct ga_torsion *torsion = problem->data;
    torsion->design = ga_torsion_design(&torsion->model);
    return torsion->design &&
           ga_build_folded_objective(problem, torsion->design, torsion->model.dataset_count);
}

static void torsion_close(void *data) {
    struct ga_torsion *torsion = data;
    ga_linear_sets_free(torsion->design, torsion->model.dataset_count);
    ga_torsion_model_free(&torsion->model);
    free(torsion);
}

/* TYPES:PERIODICITY, for any type that uses the gene, padded or not and in either direction. */
static int torsion_find_gene(const struct ga_problem *problem, const char *name) {
    const struct ga_torsion_model *model = &((const struct ga_torsion *)problem->data)->model;
    const char *colon = strrchr(name, ':');
    if (!colon || colon[1] < '1' || colon[1] > '9' || colon[2] || colon - name >= GA_GENE_NAME_SIZE)
        return -1;
    char text[GA_GENE_NAME_SIZE] = {0};
    memcpy(text, name, (size_t)(colon - name));
    struct ga_torsion_type type;
    size_t length = ga_torsion_type_parse(&type, text);
    if (length == 0 || text[length + strspn(text + length, " ")])
        return -1;
    for (int i = 0; i < model->type_count; i++)
        if (ga_torsion_types_alike(&model->types[i], &type))
            return model->types[i].genes[colon[1] - '0'];
    return -1;
}

const struct ga_problem_kind ga_torsion_kind = {
    .result_files = (const char *const[]){GA_FRCMOD_FILE, GA_DATASETS_FILE, NULL},
    .result_name = "frcmod",
    .compile = torsion_compile,
    .open = torsion_open,
    .build = torsion_build,
    .close = torsion_close,
    .report = ga_torsion_report,
    .find_gene = torsion_find_gene,
    .is_result = ga_is_frcmod,
    .read_result = ga_frcmod_read,
};
