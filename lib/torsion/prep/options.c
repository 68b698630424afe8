#include "lib/torsion/prep/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"
#include "lib/torsion/frcmod.h"
#include "lib/torsion/prep/prep.h"
#include "lib/torsion/prep/weights.h"
#include "lib/torsion/training/training.h"

static bool read_phases(struct ga_torsion_model *model, const struct ga_yaml *item,
                        struct ga_error *error) {
    static const char *const choices[] = {"fixed", "free", NULL};
    int choice = 0;
    if (!ga_read_choice_value(item, choices, &choice, error))
        return false;
    model->free_phases = choice == 1;
    return !model->free_phases || model->genes <= GA_MOST_GENES / 2 ||
           GA_FAIL_AT(error, item->place, "with free phases, at most %d terms can be fitted",
                      GA_MOST_GENES / 2);
}

/* A training file's E_MM lacks all of a fitted type's terms, so the result cannot keep any. */
static void note_dropped_terms(const struct ga_torsion_model *model, const char *file,
                               struct ga_buffer *notes) {
    struct ga_name_list dropped = {0};
    for (int i = 0; i < model->type_count; i++) {
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            if (model->types[i].genes[n] >= 0 ||
                ga_series_term(&model->base[i].series, n).height == 0)
                continue;
            char text[GA_TYPE_TEXT_SIZE];
            char name[GA_LISTED_NAME_SIZE];
            ga_torsion_type_text(&model->types[i], false, text);
            snprintf(name, sizeof name, "%s:%d", text, n);
            ga_name_list_add(&dropped, name);
        }
    }
    ga_name_list_note(&dropped, file, "terms that are not fitted, and that the result will drop",
                      notes);
}

static bool read_base(struct ga_torsion_model *model, const struct ga_yaml *root,
                      struct ga_buffer *notes, struct ga_error *error) {
    const struct ga_yaml *item = ga_yaml_find(root, "base");
    if (!item)
        return true;
    if (ga_yaml_find(root, "fit"))
        return GA_FAIL_AT(error, item->place,
                          "with 'fit', the topologies are the base; delete this line, or load "
                          "the frcmod in tleap when you build them");
    char path[PATH_MAX];
    struct ga_frcmod frcmod = {0};
    model->base = calloc((size_t)model->type_count, sizeof *model->base);
    bool ok = (model->base || GA_NO_MEMORY(error)) && ga_read_path_value(item, path, error) &&
              ga_frcmod_load(&frcmod, path, notes, error) &&
              ga_frcmod_overlay(&frcmod, model, model->base, "no entry, so the base is zero, for",
                                notes, error);
    if (ok)
        note_dropped_terms(model, frcmod.file, notes);
    ga_frcmod_free(&frcmod);
    return ok;
}

/* Moves a dataset from the test file's model into the fit's. */
static bool adopt_dataset(struct ga_torsion_model *model, const struct ga_torsion_model *test,
                          struct ga_dataset *dataset, int file, struct ga_error *error) {
    for (int i = 0; i < dataset->angle_count; i++) {
        const struct ga_torsion_type *type = &test->types[dataset->angle_types[i]];
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(type, false, text);
        dataset->angle_types[i] = ga_torsion_find_type(model, type);
        if (dataset->angle_types[i] < 0)
            return GA_FAIL_IN(error, model->files[file],
                              "test dataset '%s' uses the type %s, which is not fitted; put that "
                              "torsion's energy into E_MM, and drop its column",
                              dataset->name, text);
    }
    struct ga_dataset *home = ga_array_push(&model->datasets, &model->dataset_count, sizeof *home);
    if (!home)
        return GA_NO_MEMORY(error);
    for (int row = 0; row < dataset->rows; row++)
        dataset->sources[row].file = file;
    *home = *dataset;
    *dataset = (struct ga_dataset){0};
    model->test_count++;
    return true;
}

static bool read_test(struct ga_torsion_model *model, const struct ga_yaml *item,
                      struct ga_buffer *notes, struct ga_error *error) {
    if (!item)
        return true;
    char path[PATH_MAX];
    struct ga_torsion_model test = {0};
    bool ok = ga_read_path_value(item, path, error) && ga_training_read(&test, path, notes, error);
    int file = ok ? ga_torsion_add_file(model, test.files[0]) : -1;
    ok = ok && (file >= 0 || GA_NO_MEMORY(error));
    for (int i = 0; ok && i < test.dataset_count; i++)
        ok = adopt_dataset(model, &test, &test.datasets[i], file, error);
    ga_torsion_model_free(&test);
    return ok;
}

static bool apply_options(struct ga_torsion_model *model, const struct ga_job *job,
                          struct ga_buffer *notes, struct ga_error *error) {
    return read_phases(model, ga_yaml_find(&job->root, "phases"), error) &&
           read_base(model, &job->root, notes, error) &&
           read_test(model, ga_yaml_find(&job->root, "test"), notes, error) &&
           ga_torsion_weigh(model, &job->root, notes, error);
}

bool ga_torsion_load(struct ga_torsion_model *model, const struct ga_job *job,
                     struct ga_buffer *notes, struct ga_error *error) {
    if (ga_job_has_datasets(job))
        return ga_prepare_model(model, job, notes, error) &&
               apply_options(model, job, notes, error) && ga_note_doubts(model, notes, error);
    return ga_training_read(model, job->input, notes, error) &&
           apply_options(model, job, notes, error);
}
