/* Rows of words and numbers, as people type them and spreadsheets save them. A row is rewritten
 * with blanks between its cells, so that ga_next_word reads every form alike. */
#ifndef GA_FILES_ROWS_H
#define GA_FILES_ROWS_H

#include "lib/files/input.h"

/* Drops the current line's separating commas or semicolons, quotes and trailing empty cells. Commas
 * that seem to be decimal stay, for the number to be refused. Returns 0, or the number of the first
 * empty cell that another follows: the words after it are out of place. */
int ga_row_to_words(struct ga_input *input);

/* The same, and fails on such a cell. */
GA_CHECKED bool ga_input_split_row(struct ga_input *input, struct ga_error *error);

/* Whether the line has only blanks, separators and quotes. */
bool ga_is_empty_row(const char *line);

/* ga_input_next_content and ga_input_split_row, passing empty rows. */
GA_CHECKED bool ga_input_next_row(struct ga_input *input, struct ga_error *error);

/* For a row of the wrong width: "" or, after a semicolon, a likely cause. */
const char *ga_row_advice(const struct ga_input *input);

/* Whether the line could be a title or a row of names, and no row of numbers however spoilt: it
 * opens with a word, and holds no decimal, no nan, and fewer whole numbers than other words. */
bool ga_is_title(const char *line);

/* Whether it is a title without any number. */
bool ga_is_row_of_names(const char *line);

/* Moves on from the current row, as ga_input_next_row does, while it is a title and `is_data`,
 * which may be NULL, does not claim it. Says so in `notes`, which may be NULL too. A file that
 * opens with much prose is of another kind, so after a few lines it stops all the same. */
GA_CHECKED bool ga_input_skip_titles(struct ga_input *input, bool (*is_data)(const char *row),
                                     struct ga_buffer *notes, struct ga_error *error);

#endif
