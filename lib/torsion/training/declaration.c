#include "lib/torsion/training/declaration.h"

#include <limits.h>
#include <string.h>

#include "lib/base/text.h"

#define DIGITS "0123456789"

/* genA's +LABEL is followed by this many characters, of which the types are the first eleven. */
enum { LONG_FORM_WIDTH = 35 };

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
        if (!add_term(label, *digits, label->group == GA_UNGROUPED ? labels->genes++ : 0, error))
            return false;
    return true;
}

/* genA's `a4`: the gene that the earlier label a has for periodicity 4. */
static bool add_tied_term(const struct ga_labels *labels, struct ga_label *label, char *item,
                          struct ga_error *error) {
    size_t length = strcspn(item, DIGITS);
    if (label->group != GA_UNGROUPED || item[0] == '-')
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

bool ga_labels_declare(struct ga_labels *labels, char *line, struct ga_place place,
                       struct ga_buffer *notes, struct ga_error *error) {
    struct ga_label label = {.place = place, .group = GA_UNGROUPED};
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
    return read_tail(labels, &label, tail, notes, error) && ga_labels_add(labels, &label, error);
}
