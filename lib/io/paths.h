/* Paths and directories. */
#ifndef GA_FILES_PATHS_H
#define GA_FILES_PATHS_H

#include <limits.h>

#include "lib/base/error.h"

GA_CHECKED bool ga_path_copy(char path[PATH_MAX], const char *text, struct ga_error *error);
GA_CHECKED bool ga_path_join(char path[PATH_MAX], const char *directory, const char *name,
                             struct ga_error *error);

/* `name` as seen from the directory that holds `file`. */
GA_CHECKED bool ga_path_beside(char path[PATH_MAX], const char *file, const char *name,
                               struct ga_error *error);

/* What follows the last slash, or all of a path that has none. */
const char *ga_base_name(const char *path);

/* Both are false for "-". */
bool ga_is_regular_file(const char *path);
bool ga_is_directory(const char *path);

/* Whether nothing, not even a broken link, has this name. */
bool ga_is_gone(const char *path);

/* Fails if writing `output` would replace `input`. */
GA_CHECKED bool ga_check_not_overwriting(const char *output, const char *input,
                                         struct ga_error *error);

/* Fails now, rather than after hours of work, if nothing could be written at or in `output`. */
GA_CHECKED bool ga_check_writable(const char *output, struct ga_error *error);

/* A file that is gone already is no failure. */
GA_CHECKED bool ga_remove_file(const char *path, struct ga_error *error);

/* With its parents, like mkdir -p. */
GA_CHECKED bool ga_make_directory(const char *path, struct ga_error *error);

#endif
