/* Characters and words, and the ways in which messages list and suggest them. */
#include "lib/base/text.h"

#include <stdio.h>
#include <string.h>

#include "kernels/ops/op.h"

/* --- Characters */

char *ga_capitalise(char *text) {
    for (char *letter = text; *letter; letter++)
        *letter = ga_to_upper(*letter);
    return text;
}

size_t ga_utf8_length(const char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

size_t ga_utf8_add(struct ga_buffer *out, const char *text) {
    unsigned char first = (unsigned char)*text;
    size_t length = first < 0x80 ? 1 : ga_utf8_length(text);
    if (length == 0) {
        ga_buffer_print(out, "%c%c", 0xC0 | first >> 6, 0x80 | (first & 0x3F));
        return 1;
    }
    ga_buffer_add(out, text, length);
    return length;
}

/* --- Words */

char *ga_next_word(char **cursor) {
    char *word = *cursor;
    while (ga_is_blank(*word))
        word++;
    char *end = word + strcspn(word, GA_BLANKS);
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

int ga_count_words(const char *text) {
    int count = 0;
    while (*(text += strspn(text, GA_BLANKS))) {
        text += strcspn(text, GA_BLANKS);
        count++;
    }
    return count;
}

char *ga_trim(char *text) {
    size_t length = strlen(text);
    while (length > 0 && ga_is_blank(text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, GA_BLANKS);
}

int ga_find_word(const char *const *list, const char *word) {
    for (int i = 0; list[i]; i++)
        if (ga_same_word(list[i], word))
            return i;
    return -1;
}

void ga_error_add_choices(struct ga_error *error, const char *const *list) {
    ga_error_add(error, "%s", list[0]);
    for (int i = 1; list[i]; i++)
        ga_error_add(error, list[i + 1] ? ", %s" : " or %s", list[i]);
}

/* --- Guessing which word was meant */

enum { LONGEST_WORD = 63, MOST_EDITS = 2, SHORTEST_STEM = 5, SHORTEST_ABBREVIATION = 3 };

static int plain_form(const char *word, char plain[LONGEST_WORD + 1]) {
    int length = 0;
    for (; word[length] && length < LONGEST_WORD; length++) {
        plain[length] = ga_to_lower(word[length]);
        if (word[length] == '-')
            plain[length] = '_';
    }
    plain[length] = '\0';
    return length;
}

/* The optimal string alignment distance: an edit adds, drops or changes a letter, or swaps two
 * neighbours (Damerau, Commun. ACM, 1964). */
static int count_edits(const char *a, int a_length, const char *b, int b_length) {
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0)
                best = ga_min(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                              1 + ga_min(edits[i - 1][j], edits[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = ga_min(best, 1 + edits[i - 2][j - 2]);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

bool ga_guess_try(struct ga_guess *guess, const char *known) {
    char a[LONGEST_WORD + 1];
    char b[LONGEST_WORD + 1];
    int a_length = plain_form(guess->typed, a);
    int b_length = plain_form(known, b);
    int edits = count_edits(a, a_length, b, b_length);
    size_t stem = (size_t)ga_max(SHORTEST_ABBREVIATION, ga_min(a_length, SHORTEST_STEM));
    bool near = (edits <= MOST_EDITS && 2 * edits <= ga_max(a_length, b_length)) ||
                strncmp(a, b, stem) == 0;
    if (!near || (guess->word && edits >= guess->edits))
        return false;
    guess->word = known;
    guess->edits = edits;
    return true;
}

bool ga_is_near_word(const char *typed, const char *known) {
    struct ga_guess guess = {.typed = typed};
    return ga_guess_try(&guess, known) && guess.edits <= MOST_EDITS;
}

const char *ga_nearest_word(const char *const *list, const char *typed) {
    struct ga_guess guess = {.typed = typed};
    for (; *list; list++)
        ga_guess_try(&guess, *list);
    return guess.word;
}

bool ga_error_add_guess(struct ga_error *error, const char *word) {
    if (word)
        ga_error_add(error, "; did you mean '%s'?", word);
    return word != NULL;
}

/* --- Lists of names */

void ga_name_list_add(struct ga_name_list *list, const char *name) {
    if (list->count++ >= GA_MOST_LISTED)
        return;
    char *copy = list->names[list->count - 1];
    snprintf(copy, GA_LISTED_NAME_SIZE, "%s", name);
    for (; *copy; copy++)
        if ((unsigned char)*copy < ' ')
            *copy = '?';
}

void ga_name_list_print(const struct ga_name_list *list, struct ga_buffer *out) {
    for (int i = 0; i < list->count && i < GA_MOST_LISTED; i++)
        ga_buffer_print(out, "%s%s", i > 0 ? ", " : "", list->names[i]);
    if (list->count > GA_MOST_LISTED)
        ga_buffer_print(out, " and %d more", list->count - GA_MOST_LISTED);
}

void ga_name_list_note(const struct ga_name_list *list, const char *file, const char *what,
                       struct ga_buffer *notes) {
    if (list->count == 0)
        return;
    ga_buffer_print(notes, "%s: %s: ", file, what);
    ga_name_list_print(list, notes);
    ga_buffer_print(notes, "\n");
}
