/* Names for a message: the first few, and how many more there are. */
#ifndef GA_BASE_NAME_LIST_H
#define GA_BASE_NAME_LIST_H

#include "lib/base/buffer.h"

enum { GA_MOST_LISTED = 8, GA_LISTED_NAME_SIZE = 41 };

/* Starts as {0}. */
struct ga_name_list {
    int count;
    char names[GA_MOST_LISTED][GA_LISTED_NAME_SIZE];
};

void ga_name_list_add(struct ga_name_list *list, const char *name);
void ga_name_list_print(const struct ga_name_list *list, struct ga_buffer *out);

/* Adds the line "FILE: WHAT: NAMES", unless the list is empty. */
void ga_name_list_note(const struct ga_name_list *list, const char *file, const char *what,
                       struct ga_buffer *notes);

#endif
