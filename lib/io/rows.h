/* Rows of words and numbers, as people type them and spreadsheets save them. A row is rewritten
 * with blanks between its cells, so that ga_next_word reads every form alike. */
#ifndef GA_FILES_ROWS_H
#define GA_FILES_ROWS_H

#include "lib/base/words.h"
#include "lib/io/input.h"

/* What may stand between the words of a row that is not yet split. */
#define GA_PUNCTUATION GA_BLANKS ",;\""

enum { GA_MOST_TITLE_LINES = 8 };

/* Whether a # comment starts here, or after blanks and a quote. A spreadsheet's #N/A is none. */
bool ga_is_comment(const char *text);

/* Cuts off a comment that starts the line or follows one of `openers`. */
void ga_strip_comment(char *line, const char *openers);

/* The same for a row in any form, where a comment follows a blank or a separator. */
void ga_strip_row_comment(char *line);

/* Whether the line has only blanks, separators and quotes. */
bool ga_is_empty_row(const char *line);

/* Moves to the next line that is more than an empty row and a comment. Strips the comment, and any
 * blanks at the start. */
GA_CHECKED bool ga_input_next_content(struct ga_input *input, struct ga_error *error);

/* Drops the current line's separating commas or semicolons, quotes and trailing empty cells. Commas
 * that seem to be decimal stay, for the number to be refused. Returns 0, or the number of the first
 * empty cell that another follows: the words after it are out of place. */
int ga_row_to_words(struct ga_input *input);

/* The same, and fails on such a cell. */
GA_CHECKED bool ga_input_split_row(struct ga_input *input, struct ga_error *error);

/* ga_input_next_content, then ga_input_split_row. */
GA_CHECKED bool ga_input_next_row(struct ga_input *input, struct ga_error *error);

/* Whether a comma within a number stands in a line that blanks divide, as in "1,5 2,5". */
bool ga_has_decimal_comma(const char *line);

/* For a row of the wrong width: "" or, after a semicolon, a likely cause. */
const char *ga_row_advice(const struct ga_input *input);

/* Whether the line could be a title or a row of names, and no row of numbers however spoilt: it
 * opens with a word, and holds no decimal, no nan, and fewer whole numbers than other words. */
bool ga_is_title(const char *line);

/* Whether it is a title without any number. */
bool ga_is_row_of_names(const char *line);

/* Adds a note that the current line was taken for a title. `notes` may be NULL. */
void ga_note_title(const struct ga_input *input, struct ga_buffer *notes);

/* ga_input_next_content, but it notes and passes titles that `is_data`, which may be NULL, does not
 * claim. A file that opens with much prose is of another kind, so it passes only a few. */
GA_CHECKED bool ga_input_skip_titles(struct ga_input *input, bool (*is_data)(const char *line),
                                     struct ga_buffer *notes, struct ga_error *error);

/* The same, then ga_input_split_row. */
GA_CHECKED bool ga_input_first_row(struct ga_input *input, bool (*is_data)(const char *line),
                                   struct ga_buffer *notes, struct ga_error *error);

#endif
