/* Text in a table of tab-separated values. */
#ifndef GA_FILES_TSV_H
#define GA_FILES_TSV_H

#include "lib/base/buffer.h"

/* One cell that stays text. Control characters become blanks, an apostrophe goes before a start
 * that a spreadsheet would run as a formula, and a cell with a double quote is quoted. */
void ga_tsv_text(struct ga_buffer *out, const char *text);

#endif
