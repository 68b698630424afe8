#include "lib/conformers/fields.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/base/numbers.h"
#include "lib/base/words.h"

enum { LONGEST_NUMBER = 63, EXACT_DIGITS = 15 };

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

struct ga_field ga_next_field(const char **cursor) {
    const char *start = *cursor;
    while (is_blank(*start))
        start++;
    const char *end = start;
    while (*end && !is_blank(*end))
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
    return strncasecmp(field.text, word, (size_t)field.length) == 0 && word[field.length] == '\0';
}

bool ga_field_is_one_of(struct ga_field field, const char *const *words) {
    for (; *words; words++)
        if (ga_field_is(field, *words))
            return true;
    return false;
}

static struct ga_field trim(struct ga_field field) {
    while (field.length > 0 && is_blank(*field.text)) {
        field.text++;
        field.length--;
    }
    while (field.length > 0 && is_blank(field.text[field.length - 1]))
        field.length--;
    return field;
}

/* Both the digits and the power of ten are exact doubles, so the quotient is what strtod gives. */
static bool parse_plain(struct ga_field field, double *value) {
    static const double powers[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = field.length > 0 && *field.text == '-';
    int64_t whole = 0;
    int digits = 0;
    int before_point = -1;
    for (int i = negative; i < field.length; i++) {
        char c = field.text[i];
        if (c >= '0' && c <= '9' && digits++ < EXACT_DIGITS)
            whole = 10 * whole + (c - '0');
        else if (c == '.' && before_point < 0)
            before_point = digits;
        else
            return false;
    }
    double size = (double)whole / powers[before_point < 0 ? 0 : digits - before_point];
    *value = negative ? -size : size;
    return digits > 0;
}

bool ga_parse_field(struct ga_field field, double *value) {
    field = trim(field);
    if (parse_plain(field, value))
        return true;
    if (field.length > LONGEST_NUMBER)
        return false;
    char text[LONGEST_NUMBER + 1];
    memcpy(text, field.text, (size_t)field.length);
    text[field.length] = '\0';
    return ga_parse_real(text, value);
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
    while (length > 0 && is_blank(line[length - 1]))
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
