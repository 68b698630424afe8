/* Editing a copy of a file in the user's text editor. */
#ifndef GA_TOOLS_POP_EDITOR_H
#define GA_TOOLS_POP_EDITOR_H

#include <limits.h>

#include "lib/base/base.h"

/* The text as it stands, unchecked, so that a file with a bad cell can be mended. */
GA_CHECKED bool pop_read_text(const char *file, struct ga_buffer *text, struct ga_error *error);

/* Writes it to a private file in $TMPDIR, whose name goes to `copy`. */
GA_CHECKED bool pop_make_copy(char copy[PATH_MAX], const struct ga_buffer *text,
                              struct ga_error *error);

/* Runs $VISUAL, $EDITOR or vi on a file, and waits. Where standard input or output carries data,
 * the editor gets the terminal or standard error in its place. */
GA_CHECKED bool pop_run_editor(const char *path, bool data_on_input, bool data_on_output,
                               struct ga_error *error);

#endif
