#include <stdlib.h>
#include <unistd.h>

#include "lib/io/paths.h"
#include "tools/ga-gena/request.h"

static bool spares(const char *output, const char *input, struct ga_error *error) {
    return !input ||
           ga_check_not_overwriting(output, strcmp(input, "-") == 0 ? "/dev/stdin" : input, error);
}

/* One spelling for a file that need not exist yet. Empty for a device or a pipe, such as
 * /dev/null, which several outputs may share. */
static bool resolve(char resolved[PATH_MAX], const char *path, struct ga_error *error) {
    if (strcmp(path, "-") == 0)
        return ga_path_copy(resolved, path, error);
    if (access(path, F_OK) == 0 && !ga_is_regular_file(path))
        return ga_path_copy(resolved, "", error);
    char beside[PATH_MAX];
    char directory[PATH_MAX];
    return ga_path_beside(beside, path, ".", error) &&
           ga_path_join(resolved, realpath(beside, directory) ? directory : beside,
                        ga_base_name(path), error);
}

static bool check_output(const struct request *request, int index, struct ga_error *error) {
    const char *path = request->outputs[index];
    if (ga_is_directory(path))
        return GA_FAIL_IN(error, path, "this is a directory; give -%c a file's name",
                          OUTPUT_LETTERS[index]);
    return ga_check_writable(path, error) && spares(path, request->inputs.training, error) &&
           spares(path, request->inputs.parmfile, error) &&
           (index == OUTPUT_RESTART || spares(path, request->inputs.restart, error));
}

bool request_check_outputs(const struct request *request, struct ga_error *error) {
    char resolved[OUTPUT_COUNT][PATH_MAX] = {""};
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const char *path = request->outputs[i];
        if (path && !(check_output(request, i, error) && resolve(resolved[i], path, error)))
            return false;
        for (int earlier = 0; resolved[i][0] && earlier < i; earlier++)
            if (strcmp(resolved[earlier], resolved[i]) == 0)
                return GA_FAIL_IN(error, path, "both -%c and -%c would write this; rename one",
                                  OUTPUT_LETTERS[earlier], OUTPUT_LETTERS[i]);
    }
    return true;
}
