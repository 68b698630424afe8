#include "lib/base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *ga_capitalise(char *text) {
    for (char *letter = text; *letter; letter++)
        *letter = ga_to_upper(*letter);
    return text;
}

bool ga_same_start(const char *a, const char *b, size_t length) {
    for (size_t i = 0; i < length && (a[i] || b[i]); i++)
        if (ga_to_lower(a[i]) != ga_to_lower(b[i]))
            return false;
    return true;
}

bool ga_same_word(const char *a, const char *b) {
    return ga_same_start(a, b, SIZE_MAX);
}

const char *ga_find_text(const char *text, const char *part) {
    size_t length = strlen(part);
    for (; !ga_same_start(text, part, length); text++)
        if (*text == '\0')
            return NULL;
    return text;
}

static locale_t c_locale;

/* glibc and musl return a static object for "C", so this cannot fail. */
static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* For this thread alone. Returns the locale to go back to. */
static locale_t enter_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

double ga_strtod(const char *text, char **end) {
    locale_t host = enter_c_locale();
    double value = strtod(text, end);
    uselocale(host);
    return value;
}

int ga_format_list(char *text, size_t size, const char *format, va_list arguments) {
    locale_t host = enter_c_locale();
    int length = vsnprintf(text, size, format, arguments);
    uselocale(host);
    return length;
}

int ga_format(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = ga_format_list(text, size, format, arguments);
    va_end(arguments);
    return length;
}
