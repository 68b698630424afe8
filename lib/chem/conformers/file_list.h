/* The files that a list of names and glob patterns stands for. */
#ifndef GA_CONFORMERS_FILE_LIST_H
#define GA_CONFORMERS_FILE_LIST_H

#include "lib/chem/conformers/conformers.h"

struct ga_file_list {
    char **paths;
    int count;
};

/* The name of a file that exists is never taken for a pattern. Free the list even if this fails. */
GA_CHECKED bool ga_list_files(struct ga_file_list *list, struct ga_patterns patterns,
                              struct ga_error *error);
void ga_file_list_free(struct ga_file_list *list);

#endif
