/* Compressing text. */
#ifndef GA_FILES_GZIP_H
#define GA_FILES_GZIP_H

#include <stdint.h>

#include "lib/base/buffer.h"

enum { GA_GZIP_WINDOW = 15 + 16 }; /* zlib's way to ask for gzip's head and trailer */

/* Replaces the contents of `packed` with one gzip member, and gives the text's CRC-32. */
uint32_t ga_gzip(const struct ga_buffer *text, struct ga_buffer *packed);

/* Appends a bare deflate stream. */
void ga_deflate(const struct ga_buffer *text, struct ga_buffer *packed);

#endif
