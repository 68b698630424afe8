#include "lib/chem/conformers/file_list.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/base.h"
#include "lib/chem/conformers/fields.h"
#include "lib/io/paths.h"

/* strverscmp will not do: it takes 010 for a fraction, and puts it before 09. */
static int compare_naturally(const void *first, const void *second) {
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    while (*a && *b) {
        if (strchr(GA_DIGITS, *a) && strchr(GA_DIGITS, *b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            size_t digits = strspn(a, GA_DIGITS);
            size_t other = strspn(b, GA_DIGITS);
            int order = digits == other ? strncmp(a, b, digits) : (int)digits - (int)other;
            if (order != 0)
                return order;
            a += digits;
            b += digits;
        } else if (*a == *b) {
            a++;
            b++;
        } else {
            break;
        }
    }
    return *a == *b ? strcmp(*(char *const *)first, *(char *const *)second)
                    : (unsigned char)*a - (unsigned char)*b;
}

static bool add_file(struct ga_file_list *list, const char *path, struct ga_error *error) {
    if (ga_is_directory(path))
        return GA_FAIL_IN(error, path, "this is a directory; name its files, as in '%s/*.xyz'",
                          path);
    if (!ga_is_regular_file(path))
        return GA_FAIL_IN(error, path, "this is a pipe, a device or a broken link; give a file");
    char **slot = ga_array_push(&list->paths, &list->count, sizeof *list->paths);
    if (slot)
        *slot = strdup(path);
    return (slot && *slot) || GA_NO_MEMORY(error);
}

/* Skipping a folder that cannot be read would lose its frames without a word. */
static int stops_the_search(const char *path, int cause) {
    (void)path;
    return cause != ENOENT && cause != ENOTDIR;
}

/* The first `literal` characters of the path are a directory's name, whatever they hold. */
static bool add_matches(struct ga_file_list *list, const char *path, size_t literal,
                        struct ga_error *error) {
    char pattern[2 * PATH_MAX] = "";
    for (size_t i = 0, length = 0; path[i]; i++) {
        if (i < literal && strchr("*?[\\", path[i]))
            pattern[length++] = '\\';
        pattern[length++] = path[i];
    }
    glob_t found = {0};
    int status = glob(pattern, GLOB_NOSORT, stops_the_search, &found);
    bool ok = status == 0;
    if (ok)
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_naturally);
    else if (status != GLOB_NOMATCH)
        ok = GA_FAIL_IN(error, path, "cannot search for these files: %s", strerror(errno));
    else
        ok = GA_FAIL_IN(error, path, "%s",
                        strpbrk(path + literal, "*?[") ? "no file matches this pattern"
                                                       : "there is no such file");
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = add_file(list, found.gl_pathv[i], error);
    globfree(&found);
    return ok;
}

bool ga_list_files(struct ga_file_list *list, struct ga_patterns patterns, struct ga_error *error) {
    *list = (struct ga_file_list){0};
    for (int i = 0; i < patterns.count; i++) {
        const char *name = patterns.items[i];
        char path[PATH_MAX];
        if (*name == '\0')
            return GA_FAIL_IN(error, patterns.beside, "a file name is empty");
        if (!ga_path_beside(path, patterns.beside ? patterns.beside : "", name, error))
            return false;
        if (!(ga_is_gone(path) ? add_matches(list, path, strlen(path) - strlen(name), error)
                               : add_file(list, path, error)))
            return false;
    }
    return list->count > 0 || GA_FAIL_IN(error, patterns.beside, "the list of files is empty");
}

void ga_file_list_free(struct ga_file_list *list) {
    for (int i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    *list = (struct ga_file_list){0};
}
