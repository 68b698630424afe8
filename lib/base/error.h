/* The library never prints or exits. A function that can fail returns false or NULL and leaves a
 * message for the user: the file and line, the cause, and what to do. */
#ifndef GA_BASE_ERROR_H
#define GA_BASE_ERROR_H

#include <stdbool.h>

#define GA_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define GA_CHECKED __attribute__((warn_unused_result))

struct ga_error {
    char message[2048];
};

/* Line 0 stands for the whole file. */
struct ga_place {
    const char *file;
    long line;
};

void ga_error_set(struct ga_error *error, struct ga_place place, const char *format, ...)
    GA_PRINTF(3, 4);

/* Adds to the end of the message. */
void ga_error_add(struct ga_error *error, const char *format, ...) GA_PRINTF(2, 3);

/* Each of these has the value false. */
#define GA_FAIL_AT(error, place, ...) (ga_error_set(error, place, __VA_ARGS__), false)
#define GA_FAIL_IN(error, file, ...) GA_FAIL_AT(error, ((struct ga_place){file, 0}), __VA_ARGS__)
#define GA_FAIL(error, ...) GA_FAIL_IN(error, (const char *)0, __VA_ARGS__)
#define GA_NO_MEMORY(error) GA_FAIL(error, "out of memory")

#endif
