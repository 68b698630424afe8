#include "lib/chem/conformers/fields.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"

struct ga_field ga_next_field(const char **cursor) {
    const char *start = *cursor;
    while (ga_is_blank(*start))
        start++;
    const char *end = start;
    while (*end && !ga_is_blank(*end))
        end++;
    *cursor = end;
    return (struct ga_field){start, (int)(end - start)};
}

struct ga_field ga_next_token(const char **cursor, const char *separators) {
    const char *start = *cursor + strspn(*cursor, separators);
    *cursor = start + strcspn(start, separators);
    return (struct ga_field){start, (int)(*cursor - start)};
}

bool ga_field_is(struct ga_field field, const char *word) {
    return ga_same_start(field.text, word, (size_t)field.length) && word[field.length] == '\0';
}

bool ga_field_is_one_of(struct ga_field field, const char *const *words) {
    for (; *words; words++)
        if (ga_field_is(field, *words))
            return true;
    return false;
}

static struct ga_field trim(struct ga_field field) {
    while (field.length > 0 && ga_is_blank(*field.text)) {
        field.text++;
        field.length--;
    }
    while (field.length > 0 && ga_is_blank(field.text[field.length - 1]))
        field.length--;
    return field;
}

bool ga_parse_field(struct ga_field field, double *value) {
    field = trim(field);
    return ga_parse_real_within(field.text, (size_t)field.length, value);
}

bool ga_read_field(struct ga_field field, const char *expected, struct ga_place place,
                   double *value, struct ga_error *error) {
    if (ga_parse_field(field, value))
        return true;
    field = trim(field);
    if (field.length == 0)
        return GA_FAIL_AT(error, place, "%s is missing", expected);
    char text[41];
    snprintf(text, sizeof text, "%.*s", field.length, field.text);
    return GA_FAIL_AT(error, place, "expected %s, found '%s'%s", expected, text,
                      *text == '*' ? ": the number overflowed its field" : ga_number_advice(text));
}

int ga_count_decimals(struct ga_field field) {
    const char *point = memchr(field.text, '.', (size_t)field.length);
    return point ? (int)strspn(point + 1, GA_DIGITS) : 0;
}

int ga_trimmed_length(const char *line) {
    size_t length = strlen(line);
    while (length > 0 && ga_is_blank(line[length - 1]))
        length--;
    return (int)length;
}

const char *ga_text_after(const char *line, const char *start) {
    line += strspn(line, GA_BLANKS);
    size_t length = strlen(start);
    return strncmp(line, start, length) == 0 ? line + length : NULL;
}

bool ga_starts_with(const char *line, const char *start) {
    return ga_text_after(line, start) != NULL;
}
