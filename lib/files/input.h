/* Reads a file, gzipped or not, by lines or whole. "-" is standard input. */
#ifndef GA_FILES_INPUT_H
#define GA_FILES_INPUT_H

#include <zlib.h>

#include "lib/base/buffer.h"

struct ga_input {
    struct ga_place place; /* of the line last read */
    char *line;            /* without its ending or a byte-order mark; NULL at the end */

    gzFile stream;
    struct ga_buffer pending;
    size_t consumed;
    bool drained;
};

/* Borrows `path`. Close the input even if this fails. */
GA_CHECKED bool ga_input_open(struct ga_input *input, const char *path, struct ga_error *error);
void ga_input_close(struct ga_input *input);

/* Moves to the next line, which the caller may alter. LF, CRLF and CR all end a line. */
GA_CHECKED bool ga_input_next(struct ga_input *input, struct ga_error *error);

/* Moves to the next line that holds more than blanks and a # comment, and strips both. */
GA_CHECKED bool ga_input_next_content(struct ga_input *input, struct ga_error *error);

/* Reads the rest of the stream. True, with the cause in `error`, if that shows it to be damaged:
 * a flipped bit garbles text long before the gzip checksum that explains it. */
bool ga_input_proves_damaged(struct ga_input *input, struct ga_error *error);

GA_CHECKED bool ga_read_file(const char *path, size_t most_bytes, struct ga_buffer *contents,
                             struct ga_error *error);

/* What messages call `path`. */
const char *ga_input_name(const char *path);

#endif
