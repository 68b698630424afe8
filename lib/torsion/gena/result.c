#include "lib/torsion/gena/result.h"

#include <stdlib.h>

#include "lib/torsion/report/warnings/warnings.h"
#include "lib/torsion/torsion.h"

struct entry {
    const char *label;
    int type;
};

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const struct entry *)left)->label, ((const struct entry *)right)->label);
}

static bool order_types(struct ga_legacy_result *result) {
    const struct ga_labels *labels = &result->run->labels;
    size_t types = (size_t)result->model->type_count;
    struct entry *entries = calloc(types, sizeof *entries);
    if (!entries)
        return false;
    for (int i = 0; i < labels->count; i++) {
        const struct ga_label *label = &labels->items[i];
        struct entry *entry = &entries[label->model_type];
        if (!entry->label || strcmp(label->name, entry->label) < 0)
            *entry = (struct entry){label->name, label->model_type};
    }
    qsort(entries, types, sizeof *entries, compare_entries);
    for (size_t i = 0; i < types; i++)
        result->type_order[i] = entries[i].type;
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
        .type_order = calloc((size_t)model->type_count, sizeof(int)),
    };
    if (!result->amplitudes || !result->dataset_scores || !result->type_order)
        return GA_NO_MEMORY(error);
    /* A float times 1e6 is exact in double, so this rounds as printf does. */
    for (int g = 0; g < model->genes; g++)
        result->amplitudes[g] = rint(ga_legacy_genome(run, 0)[g] * 1e6) / 1e6;
    struct ga_review review;
    bool ok = ga_review_genes(&review, &run->problem, result->amplitudes, NULL) &&
              order_types(result) && ga_torsion_warn(&review, warnings);
    for (int i = 0; ok && i < model->dataset_count; i++)
        result->dataset_scores[i] = review.datasets[i].scores.fitted;
    result->score = review.total.fitted;
    ga_review_free(&review);
    return ok || GA_NO_MEMORY(error);
}

void ga_legacy_result_free(struct ga_legacy_result *result) {
    free(result->amplitudes);
    free(result->dataset_scores);
    free(result->type_order);
    *result = (struct ga_legacy_result){0};
}
