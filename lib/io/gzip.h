/* Compressing text. */
#ifndef GA_FILES_GZIP_H
#define GA_FILES_GZIP_H

#include "lib/base/buffer.h"

enum { GA_GZIP_WINDOW = 15 + 16 }; /* zlib's way to ask for gzip's head and trailer */

/* Replaces the contents of `packed` with one gzip member. */
void ga_gzip(const struct ga_buffer *text, struct ga_buffer *packed);

/* Appends a bare deflate stream. */
void ga_deflate(const struct ga_buffer *text, struct ga_buffer *packed);

#endif
