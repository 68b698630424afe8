#include "kernels/cpu/cgroups.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ga_read_group_file(const char *folder, const char *name, double *numbers, int count) {
    char text[PATH_MAX];
    int length = snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = length < PATH_MAX ? fopen(text, "re") : NULL;
    if (!file || !fgets(text, sizeof text, file))
        text[0] = '\0';
    char *next = text;
    for (int i = 0; i < count; i++)
        numbers[i] = (double)strtoll(next, &next, 10);
    if (file)
        (void)fclose(file);
}

/* The least limit from a group up to the root. A container may see only the root. */
static double limit_along(const char *mount, const char *controllers, const char *group,
                          ga_group_limit *limit_of) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, group) >= PATH_MAX)
        return INFINITY;
    double least = INFINITY;
    for (char *slash; (slash = strrchr(folder + strlen(mount) + 1, '/'));) {
        *slash = '\0';
        least = fmin(least, limit_of(folder));
    }
    return least;
}

double ga_least_group_limit(const char *memberships, const char *mount, const char *controller,
                            ga_group_limit *limit_of) {
    FILE *file = fopen(memberships, "re");
    if (!file)
        return INFINITY;
    double least = INFINITY;
    char line[PATH_MAX]; /* number:controllers:group, with no controllers in version 2 */
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && (!*controllers || strstr(controllers, controller)))
            least = fmin(least, limit_along(mount, controllers, group, limit_of));
    }
    (void)fclose(file);
    return least;
}
