#include "lib/torsion/prep/selection.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/mm/mm.h"
#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"
#include "lib/torsion/prep/entries.h"
#include "lib/torsion/prep/instances.h"
#include "lib/torsion/prep/type_search.h"

enum { DEFAULT_PERIODICITIES = 4, BOND_TEXT_SIZE = 80 };

static const struct ga_entry_form form = {
    "fit",
    (const char *const[]){"types", "bond", "periodicities", "tied", "dataset", NULL},
    "{types: N-CX-2C-OH, periodicities: [1, 2, 3]} or {bond: CA-CB}",
};

/* One entry, while its types are added. */
struct choice {
    struct ga_torsion_model *model;
    const struct ga_dataset_list *list;
    struct ga_error *error;
    struct ga_place place;
    bool periodicities[GA_HIGHEST_PERIODICITY + 1];
    bool tied;
    const struct ga_dataset_entry *dataset; /* the only one to search, or NULL */
    int first_type;                         /* that this entry adds */
};

static bool is_searched(const struct choice *choice, const struct ga_molecule *molecule) {
    if (choice->dataset)
        return choice->dataset->molecule == molecule;
    for (int i = 0; i < choice->list->count; i++)
        if (choice->list->entries[i].molecule == molecule &&
            ga_dataset_counts(&choice->list->entries[i]))
            return true;
    return false;
}

/* Two bonds often share a type, which is harmless as long as both ask the same of it. */
static bool check_chosen_alike(const struct choice *choice, int index) {
    const struct ga_torsion_type *type = &choice->model->types[index];
    bool alike = !choice->tied;
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        alike = alike && choice->periodicities[n] == (type->genes[n] >= 0);
    char text[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(type, false, text);
    return alike || index >= choice->first_type ||
           GA_FAIL_AT(choice->error, choice->place,
                      "an earlier entry chooses %s too, with other periodicities or ties, but "
                      "AMBER keeps one set of terms per type; choose it once",
                      text);
}

static bool add_type(const struct choice *choice, struct ga_torsion_type type) {
    struct ga_torsion_model *model = choice->model;
    int known = ga_torsion_find_type(model, &type);
    if (known >= 0)
        return check_chosen_alike(choice, known);
    bool shares = choice->tied && model->type_count > choice->first_type;
    for (int n = 0; n <= GA_HIGHEST_PERIODICITY; n++) {
        if (shares)
            type.genes[n] = model->types[choice->first_type].genes[n];
        else
            type.genes[n] = choice->periodicities[n] ? model->genes++ : -1;
    }
    if (model->genes > GA_MOST_GENES || model->type_count == GA_MOST_TYPES)
        return GA_FAIL_AT(choice->error, choice->place, "at most %d types and %d amplitudes fit",
                          GA_MOST_TYPES, GA_MOST_GENES);
    struct ga_torsion_type *slot = ga_array_push(&model->types, &model->type_count, sizeof type);
    if (slot)
        *slot = type;
    return slot || GA_NO_MEMORY(choice->error);
}

static bool add_matches(const struct choice *choice, const struct ga_yaml *item) {
    struct ga_torsion_type pattern;
    size_t length = item->kind == GA_YAML_SCALAR ? ga_torsion_type_parse(&pattern, item->text) : 0;
    if (length == 0 || item->text[length + strspn(item->text + length, GA_BLANKS)]) {
        ga_error_set(choice->error, item->place,
                     "a type must be four atom types of one or two characters, joined by dashes "
                     "as in N-CX-2C-OH");
        return ga_fail_on_value(item, choice->error);
    }
    bool found = false;
    for (int m = 0; m < choice->list->molecule_count; m++) {
        const struct ga_mm_topology *topology = &choice->list->molecules[m].topology;
        int count = is_searched(choice, &choice->list->molecules[m]) ? topology->proper_count : 0;
        for (int i = 0; i < count; i++) {
            struct ga_torsion_type type;
            if (!ga_type_matches(&pattern, topology, &topology->propers[i], &type))
                continue;
            found = true;
            if (!add_type(choice, type))
                return false;
        }
    }
    if (!found) {
        ga_error_set(choice->error, item->place, "no fitted torsion has the type %s", item->text);
        ga_error_add_whereabouts(choice->error, &pattern, choice->list);
    }
    return found;
}

static bool add_listed_types(const struct choice *choice, const struct ga_yaml *types) {
    bool ok = ga_item_count(types) > 0 ||
              GA_FAIL_AT(choice->error, types->place, "types is an empty list; name a type");
    for (int i = 0; ok && i < ga_item_count(types); i++)
        ok = add_matches(choice, ga_item_at(types, i));
    return ok;
}

/* CA-CB, or [CA, CB] for names that hold a dash. `names` may point into `text`. */
static bool read_bond(const struct ga_yaml *item, char text[BOND_TEXT_SIZE], const char *names[2],
                      struct ga_error *error) {
    if (item->kind == GA_YAML_LIST && item->count == 2)
        return ga_read_text_value(&item->items[0], &names[0], error) &&
               ga_read_text_value(&item->items[1], &names[1], error);
    if (item->kind == GA_YAML_SCALAR &&
        snprintf(text, BOND_TEXT_SIZE, "%s", item->text) < BOND_TEXT_SIZE) {
        char *rest = NULL;
        names[0] = strtok_r(text, "-" GA_BLANKS, &rest);
        names[1] = strtok_r(NULL, "-" GA_BLANKS, &rest);
        if (names[1] && !strtok_r(NULL, "-" GA_BLANKS, &rest))
            return true;
    }
    ga_error_set(error, item->place, "bond must be two atom names, as in CA-CB or 2:CA-2:CB");
    return ga_fail_on_value(item, error);
}

static bool add_types_about(const struct choice *choice, const struct ga_mm_topology *topology,
                            const char *const names[2]) {
    int bond = 0;
    if (!ga_find_bond(topology, names, choice->place, &bond, choice->error))
        return false;
    int count = 0;
    int first = ga_propers_about(topology, bond, &count);
    for (int i = first; i < first + count; i++) {
        struct ga_torsion_type type;
        if (!ga_type_of_proper(topology, &topology->propers[i], &type))
            return GA_FAIL_AT(choice->error, choice->place,
                              "a frcmod cannot name the type %s of %s; rebuild the topology with "
                              "atom types of one or two characters",
                              ga_types_label(topology, &topology->propers[i]).text, topology->file);
        if (!add_type(choice, type))
            return false;
    }
    return true;
}

static int count_names_known(const struct ga_mm_topology *topology, const char *const names[2]) {
    bool known[2] = {false, false};
    for (int atom = 0; atom < topology->atom_count; atom++)
        for (int end = 0; end < 2; end++)
            known[end] = known[end] || ga_atom_is_named(topology, atom, names[end]);
    return known[0] + known[1];
}

/* A molecule may lack the bond, so long as one has it. */
static bool add_bond(const struct choice *choice, const struct ga_yaml *item) {
    char text[BOND_TEXT_SIZE];
    const char *names[2];
    if (!read_bond(item, text, names, choice->error))
        return false;
    const struct ga_mm_topology *likeliest = NULL;
    bool found = false;
    for (int m = 0; m < choice->list->molecule_count; m++) {
        const struct ga_mm_topology *topology = &choice->list->molecules[m].topology;
        if (!is_searched(choice, &choice->list->molecules[m]))
            continue;
        if (ga_next_named_bond(topology, names, 0) >= 0) {
            found = true;
            if (!add_types_about(choice, topology, names))
                return false;
        } else if (!likeliest ||
                   count_names_known(topology, names) > count_names_known(likeliest, names)) {
            likeliest = topology;
        }
    }
    int bond = 0; /* this search fails, and says what the atoms are bonded to */
    return found || ga_find_bond(likeliest, names, choice->place, &bond, choice->error);
}

static bool read_periodicities(struct choice *choice, const struct ga_yaml *list) {
    for (int n = 1; !list && n <= DEFAULT_PERIODICITIES; n++)
        choice->periodicities[n] = true;
    if (list && ga_item_count(list) == 0)
        return GA_FAIL_AT(choice->error, list->place, "periodicities is empty; list at least one");
    for (int i = 0; i < ga_item_count(list); i++) {
        int n = 0;
        if (!ga_read_count_value(ga_item_at(list, i), 1, GA_HIGHEST_PERIODICITY, &n,
                                 choice->error)) {
            ga_error_add(choice->error, "; list periodicities as in [1, 2, 3]");
            return false;
        }
        if (choice->periodicities[n])
            return GA_FAIL_AT(choice->error, list->place,
                              "periodicity %d is given twice; list it once", n);
        choice->periodicities[n] = true;
    }
    return true;
}

static bool read_dataset(struct choice *choice, const struct ga_yaml *item) {
    const char *name = NULL;
    if (!item || !ga_read_text_value(item, &name, choice->error))
        return !item;
    choice->dataset = ga_dataset_named(choice->list, name);
    return (choice->dataset && ga_dataset_counts(choice->dataset)) ||
           GA_FAIL_AT(choice->error, item->place,
                      "no dataset named '%.60s' is fitted; name one, such as '%s', that is no "
                      "test and has weight",
                      name, choice->list->entries[0].name);
}

static bool add_entry(struct choice *choice, const struct ga_yaml *entry) {
    const struct ga_yaml *types = ga_yaml_find(entry, "types");
    const struct ga_yaml *bond = ga_yaml_find(entry, "bond");
    if (!types == !bond)
        return GA_FAIL_AT(choice->error, entry->place,
                          "each entry of fit needs either types or bond, as in %s", form.example);
    return read_periodicities(choice, ga_yaml_find(entry, "periodicities")) &&
           ga_read_flag_value(ga_yaml_find(entry, "tied"), &choice->tied, choice->error) &&
           read_dataset(choice, ga_yaml_find(entry, "dataset")) &&
           (types ? add_listed_types(choice, types) : add_bond(choice, bond));
}

bool ga_select_types(struct ga_torsion_model *model, const struct ga_yaml *fit,
                     const struct ga_dataset_list *list, struct ga_error *error) {
    bool ok = ga_check_entries(fit, &form, error);
    for (int i = 0; ok && i < ga_item_count(fit); i++) {
        const struct ga_yaml *entry = ga_item_at(fit, i);
        struct choice choice = {model, list, error, entry->place, .first_type = model->type_count};
        ok = add_entry(&choice, entry);
    }
    return ok;
}
