#include "lib/problems/torsion/labels.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/numbers.h"
#include "lib/base/words.h"
#include "lib/problems/problem.h"

#define DIGITS "0123456789"

/* genA's +LABEL is followed by this many characters, of which the types are the first eleven. */
enum { LONG_FORM_WIDTH = 35 };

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

static bool read_types(struct ga_label *label, char **cursor, struct ga_error *error) {
    size_t length = ga_torsion_type_parse(&label->type, *cursor);
    if (length == 0)
        return GA_FAIL_AT(error, label->place,
                          "expected four atom types of one or two characters, joined by "
                          "dashes as in N -CX-2C-OH, but found '%.40s'",
                          *cursor);
    for (int i = 0; i < 4; i++)
        if (strcmp(label->type.atoms[i], "X") == 0)
            return GA_FAIL_AT(error, label->place,
                              "X is AMBER's wildcard, which any specific type overrides; name "
                              "all four atom types");
    *cursor += length;
    return true;
}

static bool add_term(struct ga_label *label, char digit, int gene, struct ga_error *error) {
    if (digit == '0')
        return GA_FAIL_AT(error, label->place,
                          "periodicity 0 cannot be fitted; each periodicity is one digit, 1 to 9");
    if (strchr(label->periodicities, digit))
        return GA_FAIL_AT(error, label->place, "periodicity %c is given twice; list it once",
                          digit);
    label->periodicities[strlen(label->periodicities)] = digit;
    label->type.genes[digit - '0'] = gene;
    return true;
}

/* A group's genes are numbered later, when all groups are known. */
static bool add_new_terms(struct ga_labels *labels, struct ga_label *label, const char *digits,
                          struct ga_error *error) {
    for (; *digits; digits++)
        if (!add_term(label, *digits, label->group == GA_NO_GROUP ? labels->genes++ : 0, error))
            return false;
    return true;
}

/* genA's `a4`: the gene that the earlier label a has for periodicity 4. */
static bool add_tied_term(const struct ga_labels *labels, struct ga_label *label, char *item,
                          struct ga_error *error) {
    size_t length = strcspn(item, DIGITS);
    if (label->group != GA_NO_GROUP || item[0] == '-')
        return GA_FAIL_AT(error, label->place,
                          "expected a periodicity, 1 to 9, but found '%.40s'; a -GROUP comes "
                          "first, and only periodicities follow it",
                          item);
    if (length == 0 || strlen(item) != length + 1)
        return GA_FAIL_AT(error, label->place,
                          "expected a periodicity, or an earlier label and one digit as in a4, "
                          "but found '%.40s'; a label with a digit in it cannot be shared",
                          item);
    char digit = item[length];
    item[length] = '\0';
    const struct ga_label *owner = ga_labels_find(labels, item);
    if (!owner || !strchr(owner->periodicities, digit))
        return GA_FAIL_AT(error, label->place,
                          "cannot share '%.40s%c': no earlier label '%.40s' has periodicity %c",
                          item, digit, item, digit);
    return add_term(label, digit, owner->type.genes[digit - '0'], error);
}

static bool read_group(struct ga_label *label, const char *word, struct ga_error *error) {
    int64_t group = 0;
    if (!ga_parse_integer(word + 1, &group) || group < 0 || group > INT_MAX)
        return GA_FAIL_AT(error, label->place,
                          "expected a group number, as in -0, but found '%.40s'", word);
    label->group = (int)group;
    return true;
}

static bool read_tail(struct ga_labels *labels, struct ga_label *label, char *tail,
                      struct ga_buffer *notes, struct ga_error *error) {
    char *item = ga_next_word(&tail);
    if (!item)
        return add_new_terms(labels, label, "4321", error);
    if (item[0] == '-') {
        if (!read_group(label, item, error))
            return false;
        item = ga_next_word(&tail);
        if (!item)
            return GA_FAIL_AT(error, label->place,
                              "list the periodicities after the group, as in -%d 4 3 2 1",
                              label->group);
    }
    for (; item; item = ga_next_word(&tail)) {
        bool only_digits = item[strspn(item, DIGITS)] == '\0';
        if (!(only_digits ? add_new_terms(labels, label, item, error)
                          : add_tied_term(labels, label, item, error)))
            return false;
        if (only_digits && item[1])
            ga_buffer_print(notes, "warning: %s:%ld: '%s' is read as one periodicity per digit\n",
                            label->place.file, label->place.line, item);
    }
    return true;
}

static bool check_against_earlier(const struct ga_labels *labels, const struct ga_label *label,
                                  struct ga_error *error) {
    const struct ga_label *earlier = ga_labels_find(labels, label->name);
    if (earlier)
        return GA_FAIL_AT(error, label->place,
                          "label '%s' is already declared on line %ld; rename one", label->name,
                          earlier->place.line);
    earlier = labels->items;
    if (earlier && (earlier->group == GA_NO_GROUP) != (label->group == GA_NO_GROUP))
        return GA_FAIL_AT(error, label->place,
                          "this line and line %ld mix the genA and RAGTAG dialects; give "
                          "every declaration a -GROUP, or none",
                          earlier->place.line);
    struct keys keys = keys_of(label);
    earlier = first_with(labels, &labels->by_group, keys.group);
    return label->group == GA_NO_GROUP || !earlier ||
           strcmp(earlier->periodicities, label->periodicities) == 0 ||
           GA_FAIL_AT(error, label->place,
                      "group %d lists other periodicities on line %ld; its labels must "
                      "list the same ones in the same order",
                      label->group, earlier->place.line);
}

bool ga_labels_declare(struct ga_labels *labels, char *line, struct ga_place place,
                       struct ga_buffer *notes, struct ga_error *error) {
    struct ga_label label = {.place = place, .group = GA_NO_GROUP};
    for (int n = 0; n <= GA_HIGHEST_PERIODICITY; n++)
        label.type.genes[n] = -1;
    bool long_form = line[0] == '+';
    const char *name = ga_next_word(&line) + 1;
    size_t length = strlen(name);
    if (length == 0 || length >= sizeof label.name)
        return GA_FAIL_AT(error, place,
                          "expected a label of 1 to %d characters straight after the dash, as in "
                          "-chi1",
                          GA_NAME_SIZE - 1);
    if (labels->count == GA_MOST_TYPES)
        return GA_FAIL_AT(error, place, "more than %d labels", GA_MOST_TYPES);
    memcpy(label.name, name, length);

    char *types = line + strspn(line, GA_BLANKS);
    char *tail = types;
    if (!read_types(&label, &tail, error))
        return false;
    char *field_end = types + strnlen(types, LONG_FORM_WIDTH);
    if (long_form && tail < field_end) {
        /* Only AMBER's divider, 1, belongs there; anything else was meant as the tail. */
        if (field_end[strspn(field_end, GA_BLANKS)] == '\0' &&
            (ga_count_words(tail) > 1 || tail[strspn(tail, "1" GA_BLANKS)] != '\0'))
            return GA_FAIL_AT(
                error, place,
                "after +%s, periodicities follow a field of %d characters; write -%s instead",
                label.name, LONG_FORM_WIDTH, label.name);
        if (tail + strspn(tail, GA_BLANKS) < field_end)
            ga_buffer_print(notes,
                            "warning: %s:%ld: after +%s, the types are read and the rest of the "
                            "%d characters ignored\n",
                            place.file, place.line, label.name, LONG_FORM_WIDTH);
        tail = field_end;
    }
    if (!read_tail(labels, &label, tail, notes, error) ||
        !check_against_earlier(labels, &label, error))
        return false;
    return store(labels, &label) || GA_NO_MEMORY(error);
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

static bool assign_type(struct ga_labels *labels, struct ga_label *label,
                        struct ga_torsion_model *model, struct ga_error *error) {
    struct keys keys = keys_of(label);
    const struct ga_label *earlier = first_with(labels, &labels->by_type, keys.type);
    if (earlier && earlier != label) {
        label->model_type = earlier->model_type;
        if (memcmp(earlier->type.genes, label->type.genes, sizeof label->type.genes) == 0)
            return true;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&label->type, false, text);
        return GA_FAIL_AT(error, label->place,
                          "%s, or its reverse, has other amplitudes on line %ld, but AMBER keeps "
                          "one set per type; %s",
                          text, earlier->place.line,
                          label->group == GA_NO_GROUP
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
    if (labels->items[0].group != GA_NO_GROUP && !number_group_genes(labels))
        return GA_NO_MEMORY(error);
    if (labels->genes > GA_MOST_GENES)
        return GA_FAIL_AT(error, labels->items[labels->count - 1].place,
                          "%d amplitudes; at most %d can be fitted", labels->genes, GA_MOST_GENES);
    model->genes = labels->genes;
    for (int i = 0; i < labels->count; i++)
        if (!assign_type(labels, &labels->items[i], model, error))
            return false;
    return true;
}
