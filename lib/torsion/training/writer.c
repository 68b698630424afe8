/* Writes a model as a training file in RAGTAG's dialect. */
#include <string.h>

#include "lib/base/text.h"
#include "lib/torsion/training/training.h"

static bool check_expressible(const struct ga_torsion_model *model, const struct ga_job *job,
                              struct ga_error *error) {
    const char *file = job->root.place.file;
    if (model->free_phases)
        return GA_FAIL_IN(error, file, "a training file has no phases; remove 'phases: free'");
    for (int i = 0; i < model->class_count; i++) {
        const struct ga_torsion_class *torsion = &model->classes[i];
        if (!torsion->has_type || strcmp(torsion->name, ga_type_name(&torsion->type).text) != 0)
            return GA_FAIL_IN(error, file,
                              "a training file knows torsions by their types alone, which do not "
                              "tell %s apart; set 'scope: type'",
                              torsion->name);
    }
    for (int i = 0; i < ga_fitted_datasets(model); i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        if (strchr("-+/", dataset->name[0]) || strpbrk(dataset->name, "#<"))
            return GA_FAIL_IN(error, file, "a training file cannot name a dataset '%s'; rename it",
                              dataset->name);
        for (int row = 0; dataset->row_weights && row < dataset->rows; row++)
            if (dataset->row_weights[row] != 0 && dataset->row_weights[row] != 1)
                return GA_FAIL_IN(error, file,
                                  "a training file cannot weigh the conformers of '%s'; remove "
                                  "weights and boltzmann",
                                  dataset->name);
    }
    return true;
}

static void note_losses(const struct ga_torsion_model *model, const struct ga_job *job,
                        struct ga_buffer *notes) {
    struct ga_name_list keeping = {0};
    for (int i = 0; i < model->class_count; i++) {
        const struct ga_torsion_class *torsion = &model->classes[i];
        struct ga_series kept = ga_kept_series(model, torsion);
        if (ga_series_squared_norm(&kept) > 0 || torsion->base.scee != 0 || torsion->base.scnb != 0)
            ga_name_list_add(&keeping, torsion->name);
    }
    ga_name_list_note(&keeping, "warning",
                      "a frcmod fitted to this file will lack the unfitted terms or 1-4 scaling "
                      "that E_MM holds; copy them into it for",
                      notes);
    if (!ga_goal_is_plain(&job->goal) || job->fixed_count > 0 || model->test_count > 0)
        ga_buffer_print(notes, "a training file holds no restraint, limits, fixed genes or test "
                               "datasets, so those are left out\n");
}

static int count_of_class(const struct ga_dataset *dataset, int index, int end) {
    int count = 0;
    for (int i = 0; i < end; i++)
        count += dataset->angle_classes[i] == index;
    return count;
}

/* RAGTAG counts a repeated label double, so every instance gets its own. */
static void print_labels(const struct ga_torsion_model *model, int index, int group,
                         struct ga_buffer *out) {
    int instances = 0;
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        instances = ga_max(
            instances, count_of_class(&model->datasets[i], index, model->datasets[i].angle_count));
    const struct ga_torsion_class *torsion = &model->classes[index];
    for (int instance = 1; instance <= instances; instance++) {
        ga_buffer_print(out, "-t%d_%d %s -%d", index + 1, instance,
                        ga_padded_type_name(&torsion->type).text, group);
        for (int t = torsion->term_count - 1; t >= 0; t--)
            ga_buffer_print(out, " %d", torsion->terms[t].periodicity);
        ga_buffer_print(out, "\n");
    }
}

static void print_dataset(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_buffer_print(out, "%s <", dataset->name);
    ga_print_real(out, dataset->weight);
    for (int i = 0; i < dataset->angle_count; i++)
        ga_buffer_print(out, " t%d_%d", dataset->angle_classes[i] + 1,
                        count_of_class(dataset, dataset->angle_classes[i], i + 1));
    ga_buffer_print(out, " >%d\n", dataset->angle_count);
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) == 0)
            continue;
        for (int i = 0; i < dataset->angle_count; i++)
            ga_buffer_print(out, " %13.8f", ga_row_angles(dataset, row)[i]);
        ga_buffer_print(out, " %13.8f %13.8f\n", dataset->conformers[row].qm_energy,
                        dataset->conformers[row].mm_energy);
    }
    ga_buffer_print(out, "/\n");
}

bool ga_print_training(const struct ga_torsion_model *model, const struct ga_job *job,
                       struct ga_buffer *out, struct ga_buffer *notes, struct ga_error *error) {
    if (!check_expressible(model, job, error))
        return false;
    note_losses(model, job, notes);
    /* Tied classes are adjacent, as the labels of a group must be. */
    for (int i = 0, group = 0; i < model->class_count; i++) {
        group += i > 0 && !ga_have_same_terms(&model->classes[i], &model->classes[i - 1]);
        print_labels(model, i, group, out);
    }
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        print_dataset(&model->datasets[i], out);
    return true;
}
