/* Words: splitting lines into them, and finding them in lists. */
#ifndef GA_BASE_WORDS_H
#define GA_BASE_WORDS_H

#include "lib/base/error.h"

#define GA_BLANKS " \t"

/* Cuts off the next word between blanks, in place, and moves the cursor on. NULL at the end. */
char *ga_next_word(char **cursor);

int ga_count_words(const char *text);

/* Cuts off the blanks at the end, in place, and passes those at the start. */
char *ga_trim(char *text);

/* The index of `word` in a NULL-terminated list of keywords, or -1. Ignores case. */
int ga_find_word(const char *const *list, const char *word);

/* Appends "a, b or c" to the message. */
void ga_error_add_choices(struct ga_error *error, const char *const *list);

#endif
