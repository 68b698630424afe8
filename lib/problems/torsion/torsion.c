#include "lib/problems/torsion/torsion.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/problems/torsion/design.h"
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
static bool name_genes(const struct ga_torsion_model *model, struct ga_gene_name *names) {
    int named = 0;
    for (int i = 0; i < model->type_count; i++) {
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[i], false, text);
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            int gene = model->types[i].genes[n];
            if (gene >= 0 && names[gene].text[0] == '\0') {
                snprintf(names[gene].text, GA_GENE_NAME_SIZE, "%s:%d", text, n);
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
    problem->genes = torsion->model.genes;
    problem->gene_names = calloc((size_t)problem->genes, sizeof *problem->gene_names);
    if (!problem->gene_names)
        return false;
    if (!name_genes(&torsion->model, problem->gene_names)) {
        payload->failed = true;
        return false;
    }
    torsion->design = ga_torsion_design(&torsion->model);
    return torsion->design &&
           ga_dispersion_build(&problem->objective, torsion->design, torsion->model.dataset_count);
}

static void torsion_close(void *data) {
    struct ga_torsion *torsion = data;
    ga_torsion_design_free(torsion->design, torsion->model.dataset_count);
    ga_torsion_model_free(&torsion->model);
    free(torsion);
}

const struct ga_problem_kind ga_torsion_kind = {
    .result_files = (const char *const[]){GA_FRCMOD_FILE, GA_DATASETS_FILE, NULL},
    .compile = torsion_compile,
    .open = torsion_open,
    .close = torsion_close,
    .report = ga_torsion_report,
};
