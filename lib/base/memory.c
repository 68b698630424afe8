#include "lib/base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* RLIM_INFINITY is larger than any memory. */
static double process_limit(void) {
    struct rlimit space;
    struct rlimit data;
    bool known = getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0;
    return known ? fmin((double)space.rlim_cur, (double)data.rlim_cur) : INFINITY;
}

/* INFINITY where the file is missing, or says "max". */
static double number_in(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    bool got = file && fgets(text, sizeof text, file);
    if (file)
        (void)fclose(file);
    unsigned long long number = got ? strtoull(text, NULL, 10) : 0;
    return number > 0 ? (double)number : INFINITY;
}

/* The least limit of a group and those above it. Cuts `group` down on the way. */
static double least_limit(const char *mount, char *group, const char *name) {
    double least = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
        least = fmin(least, number_in(path));
    }
    return least;
}

/* Lines are "0::GROUP" in version 2, and "N:memory:GROUP" in version 1. */
static double group_limit(void) {
    double least = INFINITY;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *old = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0)
            least = fmin(least, least_limit("/sys/fs/cgroup", line + 3, "memory.max"));
        else if (old)
            least = fmin(least, least_limit("/sys/fs/cgroup/memory", old + strlen(":memory:"),
                                            "memory.limit_in_bytes"));
    }
    (void)fclose(file);
    return least;
}

double ga_host_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(fmin(installed, group_limit()), process_limit());
}

bool ga_fits_in_memory(double bytes) {
    const double trifle = 1 << 22; /* not worth opening files to ask about */
    return bytes <= trifle || bytes <= ga_host_memory();
}

static void add_size(struct ga_error *error, double bytes) {
    if (bytes < 0x1p30)
        ga_error_add(error, "%.0f MiB", bytes / 0x1p20);
    else
        ga_error_add(error, "%.1f GiB", bytes / 0x1p30);
}

void ga_error_add_memory(struct ga_error *error, double needed) {
    add_size(error, needed);
    ga_error_add(error, " of memory, and there is ");
    add_size(error, ga_host_memory());
    ga_error_add(error, " here");
}
