/* The bytes of a file, inflated if it is gzipped. "-" is standard input. */
#ifndef GA_FILES_STREAM_H
#define GA_FILES_STREAM_H

#include "lib/base/buffer.h"

struct ga_stream;

/* What messages call `path`. */
const char *ga_input_name(const char *path);

/* Borrows `path`. NULL on failure. */
struct ga_stream *ga_stream_open(const char *path, struct ga_error *error);
void ga_stream_close(struct ga_stream *stream);

/* Adds the next 64 KiB to `bytes`, or what is left and then sets `drained`. Gzip members are
 * joined, and so is plain text that `cat >>` put after them. A failure is final. */
GA_CHECKED bool ga_stream_read(struct ga_stream *stream, struct ga_buffer *bytes, bool *drained,
                               struct ga_error *error);

/* Known after the first read. */
bool ga_stream_is_gzipped(const struct ga_stream *stream);

GA_CHECKED bool ga_read_file(const char *path, size_t most_bytes, struct ga_buffer *contents,
                             struct ga_error *error);

#endif
