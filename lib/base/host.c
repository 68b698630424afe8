/* The machine's memory and its clock. */
#include "lib/base/base.h"

#include <math.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "kernels/cpu/cgroups.h"

/* RLIM_INFINITY is larger than any memory. */
static double process_limit(void) {
    struct rlimit space;
    struct rlimit data;
    bool known = getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0;
    return known ? fmin((double)space.rlim_cur, (double)data.rlim_cur) : INFINITY;
}

/* In either version's file. */
static double group_limit(const char *folder) {
    double bytes = 0;
    ga_read_group_file(folder, "memory.max", &bytes, 1);
    if (bytes <= 0)
        ga_read_group_file(folder, "memory.limit_in_bytes", &bytes, 1);
    return bytes > 0 ? bytes : INFINITY;
}

double ga_host_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double rationed = ga_least_group_limit(GA_OWN_GROUPS, GA_GROUP_MOUNT, "memory", group_limit);
    return fmin(fmin(installed, rationed), process_limit());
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

double ga_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
