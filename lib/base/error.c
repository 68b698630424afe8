#include "lib/base/base.h"

#include <stdarg.h>
#include <string.h>

#include "lib/base/text.h"

static void append(struct ga_error *error, const char *format, va_list arguments) {
    char *end = error->message + strlen(error->message);
    ga_format_list(end, sizeof error->message - (size_t)(end - error->message), format, arguments);
    /* Messages quote input, which must not be able to drive the terminal. */
    for (; *end; end++)
        if ((unsigned char)*end < ' ')
            *end = '?';
}

void ga_error_add(struct ga_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void ga_error_set(struct ga_error *error, struct ga_place place, const char *format, ...) {
    error->message[0] = '\0';
    if (place.file && place.line > 0)
        ga_error_add(error, "%s:%ld: ", place.file, place.line);
    else if (place.file)
        ga_error_add(error, "%s: ", place.file);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}
