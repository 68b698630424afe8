/* A job file as a tree, however it was typed or saved. */
#ifndef GA_JOB_DOCUMENT_H
#define GA_JOB_DOCUMENT_H

#include "lib/io/yaml_tree.h"

/* Takes tabs and no-break spaces for the blanks that YAML wants, and puts the keys in lower case,
 * but for those that name datasets and genes. Values, which may be paths, stay as they are. Borrows
 * `path`. Free the root even if this fails. */
GA_CHECKED bool ga_read_job_document(const char *path, size_t most_bytes, struct ga_yaml *root,
                                     struct ga_error *error);

#endif
