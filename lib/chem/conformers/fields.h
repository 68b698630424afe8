/* Picks numbers out of lines, without altering them. */
#ifndef GA_CONFORMERS_FIELDS_H
#define GA_CONFORMERS_FIELDS_H

#include <stddef.h>

#include "lib/base/base.h"

#define GA_DIGITS "0123456789"

/* Part of a line. */
struct ga_field {
    const char *text;
    int length;
};

/* The next word between blanks, of length 0 at the end. Moves the cursor on. */
struct ga_field ga_next_field(const char **cursor);

/* The same, with any of `separators` between words. */
struct ga_field ga_next_token(const char **cursor, const char *separators);

/* Ignores case. */
bool ga_field_is(struct ga_field field, const char *word);
bool ga_field_is_one_of(struct ga_field field, const char *const *words);

/* As ga_parse_real, but for blanks around the number. */
GA_CHECKED bool ga_parse_field(struct ga_field field, double *value);

/* The same, with a message that says what was expected: "a coordinate". */
GA_CHECKED bool ga_read_field(struct ga_field field, const char *expected, struct ga_place place,
                              double *value, struct ga_error *error);

/* The digits after the point. */
int ga_count_decimals(struct ga_field field);

/* The length of the line, less any blanks at its end. */
int ga_trimmed_length(const char *line);

/* These two skip the blanks that start the line. */
bool ga_starts_with(const char *line, const char *start);
const char *ga_text_after(const char *line, const char *start);

#endif
