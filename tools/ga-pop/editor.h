/* The user's text editor. */
#ifndef GA_TOOLS_POP_EDITOR_H
#define GA_TOOLS_POP_EDITOR_H

#include "lib/base/base.h"

/* Runs $VISUAL, $EDITOR or vi on a file, and waits. Where standard input or output carries data,
 * the editor gets the terminal or standard error in its place. */
GA_CHECKED bool pop_run_editor(const char *path, bool data_on_input, bool data_on_output,
                               struct ga_error *error);

#endif
