#include "lib/base/text.h"

#include <stdio.h>

void ga_name_list_add(struct ga_name_list *list, const char *name) {
    if (list->count++ >= GA_MOST_LISTED)
        return;
    char *copy = list->names[list->count - 1];
    snprintf(copy, GA_LISTED_NAME_SIZE, "%s", name);
    for (; *copy; copy++)
        if ((unsigned char)*copy < ' ')
            *copy = '?';
}

void ga_name_list_print(const struct ga_name_list *list, struct ga_buffer *out) {
    for (int i = 0; i < list->count && i < GA_MOST_LISTED; i++)
        ga_buffer_print(out, "%s%s", i > 0 ? ", " : "", list->names[i]);
    if (list->count > GA_MOST_LISTED)
        ga_buffer_print(out, " and %d more", list->count - GA_MOST_LISTED);
}

void ga_name_list_note(const struct ga_name_list *list, const char *file, const char *what,
                       struct ga_buffer *notes) {
    if (list->count == 0)
        return;
    ga_buffer_print(notes, "%s: %s: ", file, what);
    ga_name_list_print(list, notes);
    ga_buffer_print(notes, "\n");
}
