/* Splits a line of a table into cells, as spreadsheets and awk write them. */
#ifndef GA_FILES_CELLS_H
#define GA_FILES_CELLS_H

#include "lib/base/buffer.h"

/* Starts as {0}; free `items`. */
struct ga_cells {
    char **items; /* into the line, without quotes or surrounding blanks */
    int count;
    int capacity;
};

/* Outside quotes. */
bool ga_has_separator(const char *line, char separator);

/* The separator that a row of names uses. A blank stands for any run of blanks and tabs. */
char ga_find_separator(const char *line);

/* Cuts off the next cell, in place. The cursor becomes NULL after the last. */
char *ga_cut_cell(char **cursor, char separator);

/* Alters the line. False if out of memory. */
GA_CHECKED bool ga_split_cells(struct ga_cells *cells, char *line, char separator);

/* Drops empty cells and a comment from the end, but keeps the first `width` cells. */
void ga_trim_cells(struct ga_cells *cells, int width);

#endif
