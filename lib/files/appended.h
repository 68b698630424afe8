/* Plain text that `cat >>` put after a gzip stream, which zlib would skip without a word. */
#ifndef GA_FILES_APPENDED_H
#define GA_FILES_APPENDED_H

#include "lib/files/input.h"

/* ga_input_next, but at the end of a gzipped regular file it goes on into any such text. */
GA_CHECKED bool ga_next_line_or_appended(struct ga_input *input, struct ga_error *error);

#endif
