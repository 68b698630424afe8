/* What Windows, word processors and web pages do to plain text, undone. */
#ifndef GA_FILES_UNICODE_H
#define GA_FILES_UNICODE_H

#include "lib/base/buffer.h"

enum ga_encoding { GA_UTF8, GA_UTF16_LITTLE, GA_UTF16_BIG };

/* By the byte-order mark that opens a file. */
enum ga_encoding ga_encoding_of(const struct ga_buffer *start);

/* Moves whole characters from `bytes` to the end of `text`, as UTF-8. */
void ga_decode_utf16(struct ga_buffer *bytes, enum ga_encoding encoding, struct ga_buffer *text);

bool ga_is_ascii(const char *text, size_t size);

/* In place: typographic minus signs and spaces become ASCII, and byte-order marks go. Returns the
 * new length. A space that may group thousands stays, so that no number is read as two. */
size_t ga_plain_punctuation(char *line);

#endif
