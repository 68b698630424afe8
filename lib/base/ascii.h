/* ctype.h, strcasecmp, strtod and snprintf follow the locale, which a host program may have set: in
 * Turkish, I is not the capital of i, and 1.5 is written 1,5. These do not. */
#ifndef GA_BASE_ASCII_H
#define GA_BASE_ASCII_H

#include <stdarg.h>
#include <stddef.h>

#include "lib/base/error.h"

static inline bool ga_is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool ga_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char ga_to_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline char ga_to_upper(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

static inline bool ga_is_letter(char c) {
    return ga_to_lower(c) != ga_to_upper(c);
}

/* Of the run of digits that starts the text. */
static inline size_t ga_count_digits(const char *text) {
    size_t count = 0;
    while (ga_is_digit(text[count]))
        count++;
    return count;
}

char *ga_capitalise(char *text);

/* These three ignore case. */
bool ga_same_word(const char *a, const char *b);
bool ga_same_start(const char *a, const char *b, size_t length);
const char *ga_find_text(const char *text, const char *part);

/* As strtod, snprintf and vsnprintf in the C locale. */
double ga_strtod(const char *text, char **end);
int ga_format(char *text, size_t size, const char *format, ...) GA_PRINTF(3, 4);
int ga_format_list(char *text, size_t size, const char *format, va_list arguments) GA_PRINTF(3, 0);

#endif
