/* Reads text by lines, however it was saved: gzipped or not, as UTF-8 or UTF-16, with any line
 * ending, and with typographic minus signs and spaces. rows.h goes on from there. */
#ifndef GA_FILES_INPUT_H
#define GA_FILES_INPUT_H

#include <limits.h>

#include "lib/io/stream.h"
#include "lib/io/unicode.h"

enum {
    GA_LONGEST_LINE = 1 << 24,
    /* Of blank lines and comments in a row: more than a dataset that is commented out. */
    GA_MOST_IDLE_LINES = 1 << 21,
    GA_MOST_IDLE_BYTES = 1 << 28,
};

struct ga_input {
    struct ga_place place; /* of the line last read */
    char *line;            /* without its ending; NULL at the end */
    const char *open_end;  /* where that line stops, if it has no ending; else NULL */
    bool respelt;          /* that line had a typographic sign or space */

    struct ga_stream *stream; /* NULL if all the text is in `pending` */
    struct ga_buffer pending; /* as UTF-8 */
    size_t consumed;
    bool drained;
    size_t idle_lines, idle_bytes;
    enum ga_encoding encoding;
    struct ga_buffer undecoded;
    bool ascii; /* so far */

    /* For rows.c. */
    bool blanks_part_numbers; /* or semicolons do, in some row so far; a reader may preset it */
    bool comma_in_doubt;      /* this row has a comma that could be a decimal one */
};

/* Borrows `path`, where "-" is standard input. Close the input even if this fails. */
GA_CHECKED bool ga_input_open(struct ga_input *input, const char *path, struct ga_error *error);
void ga_input_close(struct ga_input *input);

/* For a kind of file that is never large: reading past this many bytes fails. */
void ga_input_limit(const struct ga_input *input, size_t most_bytes);

/* The same for a file's bytes, which it takes over. `pending` then holds the whole text. */
GA_CHECKED bool ga_input_adopt(struct ga_input *input, const char *name, struct ga_buffer *bytes,
                               struct ga_error *error);

/* The first bytes of a newly opened input, which stay unread; "" if there are none to be had. */
const char *ga_input_peek(struct ga_input *input);

/* Moves to the next line, which the caller may alter. LF, CRLF and CR all end a line. */
GA_CHECKED bool ga_input_next(struct ga_input *input, struct ga_error *error);

/* Reads the rest of the stream. True, with the cause in `error`, if that shows it to be damaged:
 * a flipped bit garbles text long before the gzip checksum that explains it. */
bool ga_input_proves_damaged(struct ga_input *input, struct ga_error *error);

#endif
