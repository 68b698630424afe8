/* Deflate for tables of numbers whose digits are as good as random. zlib finds next to nothing to
 * match in them, so one fixed Huffman code packs them as tightly, and ten times as fast. */
#ifndef GA_FILES_DIGIT_CODE_H
#define GA_FILES_DIGIT_CODE_H

#include "lib/base/base.h"

/* Appends a whole deflate stream (RFC 1951). False, with nothing appended, if the text holds more
 * than digits, tabs, line feeds and "+-.e". */
bool ga_deflate_digits(const struct ga_buffer *text, struct ga_buffer *packed);

#endif
