/* What the reader of bytes shares with the reader of lines and with the writer of gzip. */
#ifndef GA_IO_INTERNAL_H
#define GA_IO_INTERNAL_H

#include "lib/io/input.h"

/* --- stream.c */

/* Borrows `path`. NULL on failure. */
struct ga_stream *ga_stream_open(const char *path, struct ga_error *error);
void ga_stream_close(struct ga_stream *stream);

/* Adds the next 64 KiB to `bytes`, or what is left and then sets `drained`. A failure is final. */
GA_CHECKED bool ga_stream_read(struct ga_stream *stream, struct ga_buffer *bytes, bool *drained,
                               struct ga_error *error);

/* Reading past this many bytes, a whole number of MiB, fails. */
void ga_stream_limit(struct ga_stream *stream, size_t most_bytes);

/* --- gzip.c */

enum { GA_GZIP_WINDOW = 15 + 16 }; /* zlib's way to ask for gzip's head and trailer */

/* Whether a member that starts with these bytes is one of ours. The first few tell. */
enum { GA_MEMBER_MARK_SIZE = 16 };
bool ga_is_own_member(const unsigned char *bytes, size_t size);

#endif
