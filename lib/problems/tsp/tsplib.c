#include "lib/problems/tsp/tsplib.h"

#include "lib/base/text.h"
#include "lib/io/input.h"
#include "lib/problems/tsp/instance.h"

/* Or with a word that is meant as one. */
static bool opens_with_keyword(const char *line) {
    static const char *const bare[] = {"NAME", "TYPE", "COMMENT", "DIMENSION", "EOF", NULL};
    char word[32];
    size_t length = strcspn(line, GA_PUNCTUATION ":");
    ga_format(word, sizeof word, "%.*s", (int)length, line);
    return strchr(word, '_') || line[length + strspn(line + length, GA_PUNCTUATION)] == ':' ||
           ga_find_word(bare, word) >= 0;
}

bool ga_tsplib_skip_blanks(struct ga_tsplib *file, struct ga_error *error) {
    for (;;) {
        if (file->rest) {
            file->rest += strspn(file->rest, GA_BLANKS);
            if (*file->rest)
                return true;
        }
        struct ga_input *input = file->input;
        if (!(input->place.line == 0 ? ga_input_skip_titles(input, opens_with_keyword, NULL, error)
                                     : ga_input_next_content(input, error)))
            return false;
        file->rest = input->line;
        if (!file->rest)
            return true;
        /* A comment is free text. */
        if (!ga_same_start(file->rest + (*file->rest == '"'), "COMMENT", strlen("COMMENT")) &&
            !ga_input_split_row(input, error))
            return false;
        file->rest += *file->rest == '"';
    }
}

bool ga_tsplib_at_data(const struct ga_tsplib *file) {
    if (!file->rest)
        return false;
    /* Words such as nan and inf are bad data, and no keyword is as short. */
    size_t letters = 0;
    while (ga_is_letter(file->rest[letters]) || file->rest[letters] == '_')
        letters++;
    return letters < 4 && !ga_same_start(file->rest, "EOF", 3);
}

bool ga_tsplib_next_keyword(struct ga_tsplib *file, char **keyword, struct ga_error *error) {
    *keyword = NULL;
    if (!ga_tsplib_skip_blanks(file, error))
        return false;
    if (!file->rest)
        return true;
    if (ga_tsplib_at_data(file))
        return GA_FAIL_AT(error, file->input->place,
                          "found '%.40s' where a TSPLIB keyword should be, such as DIMENSION : 52",
                          file->rest);
    char *word = file->rest;
    size_t length = strcspn(word, GA_PUNCTUATION ":");
    file->rest += length + strspn(word + length, GA_PUNCTUATION ":");
    word[length] = '\0';
    if (strcmp(ga_capitalise(word), "EOF") != 0) {
        *keyword = word;
        return true;
    }
    return ga_tsplib_skip_blanks(file, error) &&
           (!file->rest || GA_FAIL_AT(error, file->input->place,
                                      "found '%.40s' after EOF; remove it", file->rest));
}

const char *ga_tsplib_take_choice(struct ga_tsplib *file) {
    char *word = ga_next_word(&file->rest);
    file->rest = NULL;
    return word ? ga_capitalise(word) : "";
}

bool ga_tsplib_take_dimension(struct ga_tsplib *file, int *cities, struct ga_error *error) {
    bool one_word = ga_count_words(file->rest) == 1;
    int64_t value = 0;
    if (!one_word || !ga_parse_whole(ga_tsplib_take_choice(file), &value) || value < 1 ||
        value > GA_MOST_CITIES)
        return GA_FAIL_AT(error, file->input->place,
                          "DIMENSION must be the number of cities, from 1 to %d", GA_MOST_CITIES);
    *cities = (int)value;
    return true;
}

bool ga_tsplib_take_city(struct ga_tsplib *file, int cities, bool *seen, int *city,
                         struct ga_error *error) {
    const char *word = ga_next_word(&file->rest);
    int64_t number = 0;
    if (!ga_parse_whole(word, &number) || number < 1 || number > cities)
        return GA_FAIL_AT(error, file->input->place,
                          "'%.40s' is not a city: they are numbered from 1 to %d", word, cities);
    *city = (int)number - 1;
    if (seen[*city])
        return GA_FAIL_AT(error, file->input->place, "city %d is listed twice", *city + 1);
    seen[*city] = true;
    return true;
}
