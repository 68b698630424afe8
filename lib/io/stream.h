/* The bytes of a file, inflated if it is gzipped. "-" is standard input. */
#ifndef GA_FILES_STREAM_H
#define GA_FILES_STREAM_H

#include "lib/base/buffer.h"

/* Past its first GA_FREE_INFLATION bytes, a gzip file may inflate only so many times over. Tables
 * of numbers do so 3 to 10 times, a water box 200, and an alignment of nearly all gaps up to 400.
 */
enum { GA_FREE_INFLATION = 1 << 24, GA_MOST_INFLATION = 400 };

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

/* Reading past this many bytes, a whole number of MiB, fails. */
void ga_stream_limit(struct ga_stream *stream, size_t most_bytes);

/* For data that are known to be large and may be repetitive: frees this many more bytes.
 * Members that gapipe wrote are free anyway. */
void ga_stream_allow_bytes(struct ga_stream *stream, double bytes);

/* Known after the first read. */
bool ga_stream_is_gzipped(const struct ga_stream *stream);

GA_CHECKED bool ga_read_file(const char *path, size_t most_bytes, struct ga_buffer *contents,
                             struct ga_error *error);

/* The same, but if the file does not start with `magic`, it gives only the first bytes. */
GA_CHECKED bool ga_read_marked_file(const char *path, const char *magic, size_t most_bytes,
                                    struct ga_buffer *contents, struct ga_error *error);

#endif
