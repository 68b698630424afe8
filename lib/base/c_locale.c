/* The C library's text functions in the "C" locale, whatever a host program has set. */
#include "lib/base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static locale_t shared_locale;

/* glibc and musl return a static object for "C", so this cannot fail. */
static void make_c_locale(void) {
    shared_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return shared_locale;
}

bool ga_same_word(const char *a, const char *b) {
    return strcasecmp_l(a, b, c_locale()) == 0;
}

bool ga_same_start(const char *a, const char *b, size_t length) {
    return strncasecmp_l(a, b, length, c_locale()) == 0;
}

const char *ga_find_text(const char *text, const char *part) {
    locale_t host = uselocale(c_locale()); /* for this thread alone */
    const char *found = strcasestr(text, part);
    uselocale(host);
    return found;
}

double ga_strtod(const char *text, char **end) {
    return strtod_l(text, end, c_locale());
}

int ga_format_list(char *text, size_t size, const char *format, va_list arguments) {
    locale_t host = uselocale(c_locale());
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
