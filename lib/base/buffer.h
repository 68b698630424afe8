/* Growing bytes and arrays. */
#ifndef GA_BASE_BUFFER_H
#define GA_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "lib/base/error.h"

/* Starts as {0}. Running out of memory sets `failed`, so callers check once, at the end. */
struct ga_buffer {
    char *data; /* followed by a NUL, once anything is added */
    size_t size;
    size_t capacity;
    bool failed;
};

/* Room for `size` more bytes and a NUL at data + buffer->size, or NULL. */
char *ga_buffer_reserve(struct ga_buffer *buffer, size_t size);
void ga_buffer_add(struct ga_buffer *buffer, const void *bytes, size_t size);
void ga_buffer_print(struct ga_buffer *buffer, const char *format, ...) GA_PRINTF(2, 3);
void ga_buffer_print_list(struct ga_buffer *buffer, const char *format, va_list arguments)
    GA_PRINTF(2, 0);
void ga_buffer_free(struct ga_buffer *buffer);

/* Makes room for item `count` in an array that has only ever grown this way, one item at a time.
 * `array` is the address of its pointer. Returns the zeroed item, or NULL if out of memory. */
void *ga_array_extend(void *array, int count, size_t item_size);

/* The same, and counts the item. */
void *ga_array_push(void *array, int *count, size_t item_size);

#endif
