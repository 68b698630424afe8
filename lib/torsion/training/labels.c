#include "lib/torsion/training/labels.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/engine/problem/problem.h"

/* What a label is looked up by. A type and its reverse are one. */
struct keys {
    char group[16];
    char type[GA_TYPE_TEXT_SIZE];
};

static struct keys keys_of(const struct ga_label *label) {
    struct keys keys;
    snprintf(keys.group, sizeof keys.group, "%d", label->group);
    struct ga_torsion_type reversed = label->type;
    for (int i = 0; i < 4; i++)
        memcpy(reversed.atoms[i], label->type.atoms[3 - i], sizeof reversed.atoms[i]);
    char other[GA_TYPE_TEXT_SIZE];
    ga_torsion_type_text(&label->type, true, keys.type);
    ga_torsion_type_text(&reversed, true, other);
    if (strcmp(other, keys.type) < 0)
        memcpy(keys.type, other, sizeof other);
    return keys;
}

static const struct ga_label *first_with(const struct ga_labels *labels,
                                         const struct ga_lookup *lookup, const char *key) {
    int found = ga_lookup_find(lookup, key);
    return found < 0 ? NULL : &labels->items[found];
}

const struct ga_label *ga_labels_find(const struct ga_labels *labels, const char *name) {
    return first_with(labels, &labels->by_name, name);
}

static bool store(struct ga_labels *labels, const struct ga_label *label) {
    int number = labels->count;
    struct ga_label *stored = ga_array_push(&labels->items, &labels->count, sizeof *label);
    if (!stored)
        return false;
    *stored = *label;
    struct keys keys = keys_of(label);
    return ga_lookup_add(&labels->by_name, label->name, number) &&
           ga_lookup_add(&labels->by_group, keys.group, number) &&
           ga_lookup_add(&labels->by_type, keys.type, number);
}

void ga_labels_free(struct ga_labels *labels) {
    free(labels->items);
    ga_lookup_free(&labels->by_name);
    ga_lookup_free(&labels->by_group);
    ga_lookup_free(&labels->by_type);
    *labels = (struct ga_labels){0};
}

static bool check_against_earlier(const struct ga_labels *labels, const struct ga_label *label,
                                  struct ga_error *error) {
    const struct ga_label *earlier = ga_labels_find(labels, label->name);
    if (earlier)
        return GA_FAIL_AT(error, label->place,
                          "label '%s' is already declared on line %ld; rename one", label->name,
                          earlier->place.line);
    earlier = labels->items;
    if (earlier && (earlier->group == GA_UNGROUPED) != (label->group == GA_UNGROUPED))
        return GA_FAIL_AT(error, label->place,
                          "this line and line %ld mix the genA and RAGTAG dialects; give "
                          "every declaration a -GROUP, or none",
                          earlier->place.line);
    struct keys keys = keys_of(label);
    earlier = first_with(labels, &labels->by_group, keys.group);
    return label->group == GA_UNGROUPED || !earlier ||
           strcmp(earlier->periodicities, label->periodicities) == 0 ||
           GA_FAIL_AT(error, label->place,
                      "group %d lists other periodicities on line %ld; its labels must "
                      "list the same ones in the same order",
                      label->group, earlier->place.line);
}

bool ga_labels_add(struct ga_labels *labels, const struct ga_label *label, struct ga_error *error) {
    return check_against_earlier(labels, label, error) &&
           (store(labels, label) || GA_NO_MEMORY(error));
}

struct member {
    int group, label;
};

static int compare_members(const void *left, const void *right) {
    int a = ((const struct member *)left)->group;
    int b = ((const struct member *)right)->group;
    return (a > b) - (a < b);
}

/* By group number, and within a group as written: the order of RAGTAG's restart files. */
static bool number_group_genes(struct ga_labels *labels) {
    struct member *members = calloc((size_t)labels->count, sizeof *members);
    if (!members)
        return false;
    for (int i = 0; i < labels->count; i++)
        members[i] = (struct member){labels->items[i].group, i};
    qsort(members, (size_t)labels->count, sizeof *members, compare_members);
    int first_gene = 0;
    for (int i = 0; i < labels->count; i++) {
        struct ga_label *label = &labels->items[members[i].label];
        if (i == 0 || members[i].group != members[i - 1].group)
            first_gene = labels->genes;
        labels->genes = first_gene;
        for (const char *digit = label->periodicities; *digit; digit++)
            label->type.genes[*digit - '0'] = labels->genes++;
    }
    free(members);
    return true;
}

static bool assign_type(struct ga_labels *labels, int number, struct ga_torsion_model *model,
                        struct ga_error *error) {
    struct ga_label *label = &labels->items[number];
    struct keys keys = keys_of(label);
    int first = ga_lookup_find(&labels->by_type, keys.type);
    if (first < number) {
        const struct ga_label *earlier = &labels->items[first];
        label->model_type = earlier->model_type;
        if (memcmp(earlier->type.genes, label->type.genes, sizeof label->type.genes) == 0)
            return true;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&label->type, false, text);
        return GA_FAIL_AT(error, label->place,
                          "%s, or its reverse, has other amplitudes on line %ld, but AMBER keeps "
                          "one set per type; %s",
                          text, earlier->place.line,
                          label->group == GA_UNGROUPED
                              ? "use one label for both angles, or tie every term as in a4 a3"
                              : "put both labels in one group");
    }
    label->model_type = model->type_count;
    struct ga_torsion_type *type = ga_array_push(&model->types, &model->type_count, sizeof *type);
    if (!type)
        return GA_NO_MEMORY(error);
    *type = label->type;
    return true;
}

bool ga_labels_finish(struct ga_labels *labels, struct ga_torsion_model *model,
                      struct ga_error *error) {
    if (labels->items[0].group != GA_UNGROUPED && !number_group_genes(labels))
        return GA_NO_MEMORY(error);
    if (labels->genes > GA_MOST_GENES)
        return GA_FAIL_AT(error, labels->items[labels->count - 1].place,
                          "%d amplitudes; at most %d can be fitted", labels->genes, GA_MOST_GENES);
    model->genes = labels->genes;
    for (int i = 0; i < labels->count; i++)
        if (!assign_type(labels, i, model, error))
            return false;
    return true;
}

static void mark_genes(const struct ga_torsion_type *type, bool *used) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (type->genes[n] >= 0)
            used[type->genes[n]] = true;
}

bool ga_labels_check_used(const struct ga_labels *labels, const struct ga_torsion_model *model,
                          struct ga_error *error) {
    bool *used = calloc((size_t)model->genes, sizeof *used);
    if (!used)
        return GA_NO_MEMORY(error);
    for (int d = 0; d < model->dataset_count; d++)
        for (int i = 0; model->datasets[d].weight > 0 && i < model->datasets[d].angle_count; i++)
            mark_genes(&model->types[model->datasets[d].angle_types[i]], used);

    bool ok = true;
    for (int i = 0; ok && i < labels->count; i++) {
        const struct ga_label *label = &labels->items[i];
        for (const char *digit = label->periodicities; ok && *digit; digit++)
            ok = used[label->type.genes[*digit - '0']] ||
                 GA_FAIL_AT(error, label->place,
                            "no dataset of positive weight uses label '%s', so its amplitudes "
                            "would be arbitrary; use it or remove it",
                            label->name);
    }
    free(used);
    return ok;
}
