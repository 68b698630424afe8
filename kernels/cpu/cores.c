#include "kernels/cpu/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/ops/op.h"

/* The first numbers in a file; 0 for those it lacks. */
static void read_numbers(const char *folder, const char *name, double *numbers, int count) {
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

/* One group's quota in cores, rounded up, in either version's files. */
static int quota_of(const char *folder) {
    double ratio[2];
    read_numbers(folder, "cpu.max", ratio, 2);
    if (ratio[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", &ratio[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &ratio[1], 1);
    }
    return ratio[0] > 0 && ratio[1] > 0 ? (int)fmin(ceil(ratio[0] / ratio[1]), INT_MAX) : INT_MAX;
}

/* The least quota from a group up to the root. A container may see only the root. */
static int quota_along(const char *mount, const char *controllers, const char *group) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, group) >= PATH_MAX)
        return INT_MAX;
    int least = INT_MAX;
    for (char *slash; (slash = strrchr(folder + strlen(mount) + 1, '/'));) {
        *slash = '\0';
        least = ga_min(least, quota_of(folder));
    }
    return least;
}

int ga_cgroup_cores(const char *memberships, const char *mount) {
    FILE *file = fopen(memberships, "re");
    if (!file)
        return INT_MAX;
    int least = INT_MAX;
    char line[PATH_MAX]; /* number:controllers:group, with no controllers in version 2 */
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && (!*controllers || strstr(controllers, "cpu")))
            least = ga_min(least, quota_along(mount, controllers, group));
    }
    (void)fclose(file);
    return least;
}

int ga_available_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return ga_min(cores, ga_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}

static atomic_int default_threads;

int ga_default_threads(void) {
    return default_threads > 0 ? default_threads : ga_available_cores();
}

void ga_set_default_threads(int threads) {
    default_threads = threads;
}
