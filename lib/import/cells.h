/* Splits a line of a table into cells, as spreadsheets and awk write them. */
#ifndef GA_IMPORT_CELLS_H
#define GA_IMPORT_CELLS_H

#include "lib/base/buffer.h"

/* Starts as {0}; free `items`. */
struct ga_cells {
    char **items; /* into the line, without quotes or surrounding blanks */
    int count;
    int capacity;
};

/* The separator that a row of names uses. A blank stands for any run of blanks and tabs. */
char ga_find_separator(const char *line);

/* Alters the line. False if out of memory. */
GA_CHECKED bool ga_split_cells(struct ga_cells *cells, char *line, char separator);

#endif
