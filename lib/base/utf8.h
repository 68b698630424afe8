/* Text from users' files, which may be in any encoding. */
#ifndef GA_BASE_UTF8_H
#define GA_BASE_UTF8_H

#include "lib/base/buffer.h"

/* The length of the multi-byte UTF-8 character at `text`, or 0. */
size_t ga_utf8_length(const char *text);

/* Adds the character at `text` as UTF-8, taking a stray byte as Latin-1. Returns the bytes read. */
size_t ga_utf8_add(struct ga_buffer *out, const char *text);

#endif
