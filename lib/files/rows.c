#include "lib/files/rows.h"

#include <string.h>

#include "lib/base/ascii.h"
#include "lib/base/words.h"
#include "lib/files/cells.h"

#define PUNCTUATION GA_BLANKS ",;\""

enum { MOST_TITLE_LINES = 8 };

static bool opens_number(const char *text) {
    text += *text == '-' || *text == '+';
    return ga_is_digit(text[*text == '.']);
}

/* As in 1,5 or 1,234.5, but not 1.5,2 or C3,4 or 1,2.5. */
static bool is_within_number(const char *line, const char *comma) {
    const char *start = comma;
    while (start > line && ga_is_digit(start[-1]))
        start--;
    size_t after = ga_count_digits(comma + 1);
    return start < comma && (start == line || (start[-1] != '.' && !ga_is_letter(start[-1]))) &&
           after > 0 && (comma[1 + after] != '.' || after == 3);
}

/* Whether blanks part two words in the cell that lies in this direction from the comma. */
static bool is_beside_words(const char *line, const char *comma, int step) {
    bool gap = false;
    for (ptrdiff_t at = comma - line + step; at >= 0 && line[at] && line[at] != ','; at += step) {
        if (gap && !ga_is_blank(line[at]))
            return true;
        gap = ga_is_blank(line[at]);
    }
    return false;
}

/* Commas do not separate in "1,5 2,5", nor in "1,5" below rows such as "2 3". */
static bool commas_separate(struct ga_input *input) {
    const char *line = input->line;
    for (const char *comma = line; (comma = strchr(comma, ',')) != NULL; comma++) {
        if (!is_within_number(line, comma))
            continue;
        input->comma_in_doubt = true;
        if (is_beside_words(line, comma, -1) || is_beside_words(line, comma, 1))
            return false;
    }
    return !input->comma_in_doubt || !input->blanks_part_numbers || strchr(line, '.');
}

static int join_cells(char *line, char separator) {
    char *out = line;
    int gap = 0;
    int misplaced = 0;
    char *cursor = line;
    for (int number = 1; cursor; number++) {
        const char *cell = ga_cut_cell(&cursor, separator);
        size_t length = strlen(cell);
        if (length == 0) {
            gap = gap ? gap : number;
            continue;
        }
        misplaced = gap;
        if (out > line)
            *out++ = ' ';
        memmove(out, cell, length);
        out += length;
    }
    *out = '\0';
    return misplaced;
}

int ga_row_to_words(struct ga_input *input) {
    char *line = input->line;
    char separator = ' ';
    int misplaced = 0;
    input->comma_in_doubt = false;
    if (strpbrk(line, ",;\"")) {
        if (ga_has_separator(line, ';'))
            separator = ';';
        else if (ga_has_separator(line, ',') && commas_separate(input))
            separator = ',';
        misplaced = join_cells(line, separator);
    }
    if (!input->blanks_part_numbers && separator != ',')
        input->blanks_part_numbers = opens_number(line) && ga_count_words(line) > 1;
    return misplaced;
}

bool ga_input_split_row(struct ga_input *input, struct ga_error *error) {
    int empty = ga_row_to_words(input);
    return empty == 0 || GA_FAIL_AT(error, input->place,
                                    "cell %d is empty; fill it in, or delete its column", empty);
}

bool ga_is_empty_row(const char *line) {
    while (ga_is_blank(*line) || *line == ',' || *line == ';' || *line == '"')
        line++;
    return *line == '\0';
}

bool ga_input_next_row(struct ga_input *input, struct ga_error *error) {
    do {
        if (!ga_input_next_content(input, error))
            return false;
    } while (input->line && ga_is_empty_row(input->line));
    return !input->line || ga_input_split_row(input, error);
}

const char *ga_row_advice(const struct ga_input *input) {
    return input->comma_in_doubt ? "; if that is a decimal comma, use a decimal point" : "";
}

/* What programs print where a number is missing. */
static bool stands_for_number(const char *word, size_t length) {
    static const char *const stand_ins[] = {"nan", "inf", "infinity", "na", "n/a", "none", "null"};
    size_t sign = *word == '-' || *word == '+';
    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++)
        if (strlen(stand_ins[i]) == length - sign &&
            ga_same_start(word + sign, stand_ins[i], length - sign))
            return true;
    return (*word == '#' && ga_is_letter(word[1])) || (*word == '*' && word[1] == '*');
}

/* Of whole numbers, or -1 if the line is no title. */
static int count_title_numbers(const char *line) {
    int words = 0;
    int numbers = 0;
    for (size_t length; *(line += strspn(line, PUNCTUATION "|")); line += length, words++) {
        length = strcspn(line, PUNCTUATION "|");
        const char *point = memchr(line, '.', length);
        bool decimal = point && ga_is_digit(point[1]) && !ga_is_letter(*line);
        if (decimal || stands_for_number(line, length) || (words == 0 && opens_number(line)))
            return -1;
        numbers += opens_number(line) && strspn(line + 1, "0123456789.eEdD") >= length - 1;
    }
    return 2 * numbers < words ? numbers : -1;
}

bool ga_is_title(const char *line) {
    return count_title_numbers(line) >= 0;
}

bool ga_is_row_of_names(const char *line) {
    return count_title_numbers(line) == 0;
}

bool ga_input_skip_titles(struct ga_input *input, bool (*is_data)(const char *row),
                          struct ga_buffer *notes, struct ga_error *error) {
    for (int count = 0; count < MOST_TITLE_LINES; count++) {
        if (!input->line || !ga_is_title(input->line) || (is_data && is_data(input->line)))
            break;
        struct ga_error note;
        ga_error_set(&note, input->place, "ignored '%.40s' as a title", input->line);
        if (notes)
            ga_buffer_print(notes, "%s\n", note.message);
        if (!ga_input_next_row(input, error))
            return false;
    }
    return true;
}
