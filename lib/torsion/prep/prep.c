#include "lib/torsion/prep/prep.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/torsion/prep/agreement.h"
#include "lib/torsion/prep/measure.h"
#include "lib/torsion/prep/old_terms.h"
#include "lib/torsion/prep/selection.h"

static bool check_keys(const struct ga_yaml *job, struct ga_error *error) {
    static const char *const clashes[][2] = {
        {"input", "a job takes either a training file or fit and datasets"},
        {"test", "mark a dataset with 'test: true' instead"},
    };
    for (size_t i = 0; i < sizeof clashes / sizeof *clashes; i++) {
        const struct ga_yaml *item = ga_yaml_find(job, clashes[i][0]);
        if (item)
            return GA_FAIL_AT(error, item->place, "%s cannot stand beside fit and datasets: %s",
                              item->key, clashes[i][1]);
    }
    return ga_yaml_find(job, "fit") ||
           GA_FAIL_IN(error, job->place.file,
                      "the job chooses no torsions; add 'fit: [{bond: CA-CB}]', or another bond or "
                      "type that ga-prep --list shows");
}

static bool check_any_counts(const struct ga_dataset_list *list, struct ga_error *error) {
    for (int i = 0; i < list->count; i++)
        if (ga_dataset_counts(&list->entries[i]))
            return true;
    return GA_FAIL_AT(error, list->entries[0].place,
                      "every dataset is a test or has no weight, so there is nothing to fit");
}

static bool measure_datasets(struct ga_torsion_model *model, const struct ga_dataset_list *list,
                             struct ga_error *error) {
    struct ga_pool *pool = ga_pool_open(0);
    if (!pool)
        return GA_NO_MEMORY(error);
    bool ok = true;
    for (int i = 0; ok && i < list->count; i++)
        ok = ga_measure_dataset(model, &list->entries[i], pool, error);
    ga_pool_close(pool);
    return ok;
}

static void describe(const struct ga_torsion_model *model, const struct ga_dataset_list *list,
                     struct ga_buffer *notes) {
    struct ga_name_list types = {0};
    for (int i = 0; i < model->type_count; i++) {
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&model->types[i], false, text);
        ga_name_list_add(&types, text);
    }
    ga_buffer_print(notes, "fitting %d amplitude%s of ", model->genes, model->genes > 1 ? "s" : "");
    ga_name_list_print(&types, notes);
    ga_buffer_print(notes, "\n");
    for (int i = 0; i < model->dataset_count; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        ga_buffer_print(notes, "read %s%s: %d conformers of %s, with %d such torsion%s\n",
                        list->entries[i].test ? "the test " : "", dataset->name, dataset->rows,
                        list->entries[i].molecule->name, dataset->angle_count,
                        dataset->angle_count > 1 ? "s" : "");
    }
}

/* Reports repeat these, but the user should not have to wait for a fit to hear them. */
static bool note_warnings(const struct ga_torsion_model *model, struct ga_buffer *notes) {
    struct ga_buffer warnings = {0};
    bool ok = ga_warn_of_data(model, &warnings) && !warnings.failed;
    char *cursor = warnings.data;
    for (const char *line; ok && (line = strsep(&cursor, "\n")) && *line;)
        ga_buffer_print(notes, "warning: %s\n", line);
    ga_buffer_free(&warnings);
    return ok;
}

bool ga_prepare_model(struct ga_torsion_model *model, const struct ga_job *job,
                      struct ga_buffer *notes, struct ga_error *error) {
    *model = (struct ga_torsion_model){0};
    struct ga_dataset_list list = {0};
    bool ok = check_keys(&job->root, error) && ga_dataset_list_read(&list, &job->root, error) &&
              check_any_counts(&list, error) &&
              ga_select_types(model, ga_yaml_find(&job->root, "fit"), &list, error) &&
              ga_gather_old_terms(model, &list, error) && measure_datasets(model, &list, error);
    if (ok)
        describe(model, &list, notes);
    ga_dataset_list_free(&list);
    return ok;
}

bool ga_note_doubts(struct ga_torsion_model *model, struct ga_buffer *notes,
                    struct ga_error *error) {
    ga_caution_about_phases(model);
    return (!model->cautions.failed && note_warnings(model, notes)) || GA_NO_MEMORY(error);
}
