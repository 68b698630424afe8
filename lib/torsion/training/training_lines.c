#include "lib/torsion/training/training_lines.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/io/input.h"

static const char *after_word(const char *text, const char *separators) {
    text += strcspn(text, separators);
    return text + strspn(text, separators);
}

static bool opens_with_label(const struct ga_labels *labels, const char *text) {
    char name[GA_NAME_SIZE];
    ga_format(name, sizeof name, "%.*s", (int)strcspn(text, GA_BLANKS), text);
    return ga_labels_find(labels, name) != NULL;
}

bool ga_might_declare(const char *line) {
    struct ga_torsion_type type;
    return *line == '-' || *line == '+' ||
           ga_torsion_type_parse(&type, after_word(line, GA_PUNCTUATION)) > 0;
}

static bool is_plain_declaration(const char *line) {
    struct ga_torsion_type type;
    const char *types = after_word(line, GA_BLANKS);
    size_t length = ga_torsion_type_parse(&type, types);
    return length > 0 && !strpbrk(types + length - 1, ",;") && *types != '"';
}

bool ga_is_plain_line(const struct ga_labels *labels, const char *line) {
    size_t length = strcspn(line, GA_BLANKS);
    if (*line == '"' || strchr(",;", line[length - 1]))
        return false;
    if (*line == '-' || *line == '+')
        return strcspn(line, ",;") >= length && is_plain_declaration(line);
    if (strpbrk(line + length, ",;"))
        return false;
    const char *next = after_word(line, GA_BLANKS);
    return *next == '<' || opens_with_label(labels, next);
}

bool ga_names_columns(const struct ga_labels *labels, const char *row) {
    if (*row == '/' || !ga_is_row_of_names(row) || strpbrk(row, "<>"))
        return false;
    while (*after_word(row, GA_BLANKS))
        row = after_word(row, GA_BLANKS);
    return !opens_with_label(labels, row);
}

bool ga_names_are_in_order(const struct ga_labels *labels, const struct ga_dataset *dataset,
                           char *row) {
    int angles = 0;
    bool qm = false;
    bool mm = false;
    for (const char *word; (word = ga_next_word(&row)) != NULL;) {
        const struct ga_label *label = ga_labels_find(labels, word);
        if (!label) {
            bool names_qm = ga_find_text(word, "QM") != NULL;
            if (names_qm && mm && !qm)
                return false;
            qm = qm || names_qm;
            mm = mm || (ga_find_text(word, "MM") && !ga_find_text(word, "gamma"));
            continue;
        }
        if (qm || angles == dataset->angle_count ||
            label->model_type != dataset->angle_types[angles])
            return false;
        angles++;
    }
    return true;
}
