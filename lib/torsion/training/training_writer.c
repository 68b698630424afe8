#include "lib/torsion/training/training_writer.h"

#include "lib/base/text.h"
#include "lib/fit/fit.h"
#include "lib/torsion/series.h"

static bool check_expressible(const struct ga_torsion_model *model, const struct ga_job *job,
                              struct ga_error *error) {
    const char *file = job->root.place.file;
    if (model->free_phases)
        return GA_FAIL_IN(error, file, "a training file has no phases; remove 'phases: free'");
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
    for (int type = 0; type < model->type_count; type++) {
        struct ga_series kept = ga_kept_series(model, type);
        bool keeps = model->base[type].scee != 0 || model->base[type].scnb != 0;
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            keeps = keeps || kept.amplitudes[n][GA_COSINE] != 0 || kept.amplitudes[n][GA_SINE] != 0;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[type], false, text);
        if (keeps)
            ga_name_list_add(&keeping, text);
    }
    ga_name_list_note(&keeping, "warning",
                      "a frcmod fitted to this file will lack the unfitted terms or 1-4 scaling "
                      "that E_MM holds; copy them into it for",
                      notes);
    if (!ga_goal_is_plain(&job->goal) || job->fixed_count > 0 || model->test_count > 0)
        ga_buffer_print(notes, "a training file holds no restraint, limits, fixed genes or test "
                               "datasets, so those are left out\n");
}

static int count_of_type(const struct ga_dataset *dataset, int type, int end) {
    int count = 0;
    for (int i = 0; i < end; i++)
        count += dataset->angle_types[i] == type;
    return count;
}

/* RAGTAG counts a repeated label double, so every instance gets its own. */
static void print_labels(const struct ga_torsion_model *model, int type, int group,
                         struct ga_buffer *out) {
    int instances = 0;
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        instances = ga_max(
            instances, count_of_type(&model->datasets[i], type, model->datasets[i].angle_count));
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(&model->types[type], true, text);
    for (int instance = 1; instance <= instances; instance++) {
        ga_buffer_print(out, "-t%d_%d %s -%d", type + 1, instance, text, group);
        for (int n = GA_HIGHEST_PERIODICITY; n >= 1; n--)
            if (model->types[type].genes[n] >= 0)
                ga_buffer_print(out, " %d", n);
        ga_buffer_print(out, "\n");
    }
}

static void print_dataset(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_buffer_print(out, "%s <", dataset->name);
    ga_print_real(out, dataset->weight);
    for (int i = 0; i < dataset->angle_count; i++)
        ga_buffer_print(out, " t%d_%d", dataset->angle_types[i] + 1,
                        count_of_type(dataset, dataset->angle_types[i], i + 1));
    ga_buffer_print(out, " >%d\n", dataset->angle_count);
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) == 0)
            continue;
        for (int i = 0; i < dataset->angle_count + 2; i++)
            ga_buffer_print(out, " %13.8f", ga_conformer(dataset, row)[i]);
        ga_buffer_print(out, "\n");
    }
    ga_buffer_print(out, "/\n");
}

bool ga_print_training(const struct ga_torsion_model *model, const struct ga_job *job,
                       struct ga_buffer *out, struct ga_buffer *notes, struct ga_error *error) {
    if (!check_expressible(model, job, error))
        return false;
    note_losses(model, job, notes);
    /* Tied types are adjacent, as the labels of a group must be. */
    const struct ga_torsion_type *types = model->types;
    for (int type = 0, group = 0; type < model->type_count; type++) {
        group +=
            type > 0 && memcmp(types[type].genes, types[type - 1].genes, sizeof types->genes) != 0;
        print_labels(model, type, group, out);
    }
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        print_dataset(&model->datasets[i], out);
    return true;
}
