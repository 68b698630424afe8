#include "lib/torsion/report/protocols.h"

#include "lib/base/text.h"
#include "lib/io/json.h"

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

void ga_report_protocols(const struct ga_torsion_model *model, struct ga_findings *findings) {
    if (model->datasets[0].protocol == GA_FROM_TRAINING_FILE)
        return;
    ga_json_set(&findings->summary, "protocols", json_by_dataset(model));
    for (enum ga_protocol protocol = GA_COMPUTED; protocol <= GA_SUPPLIED_WITH_NONE; protocol++)
        print_users(model, protocol, &findings->page.provenance);
}
