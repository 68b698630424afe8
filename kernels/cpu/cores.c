#include "kernels/cpu/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>

#include "kernels/cpu/cgroups.h"
#include "kernels/ops/op.h"

/* One group's quota in cores, rounded up, in either version's files. */
static double quota_of(const char *folder) {
    double ratio[2];
    ga_read_group_file(folder, "cpu.max", ratio, 2);
    if (ratio[0] <= 0) {
        ga_read_group_file(folder, "cpu.cfs_quota_us", &ratio[0], 1);
        ga_read_group_file(folder, "cpu.cfs_period_us", &ratio[1], 1);
    }
    return ratio[0] > 0 && ratio[1] > 0 ? ceil(ratio[0] / ratio[1]) : INFINITY;
}

int ga_cgroup_cores(const char *memberships, const char *mount) {
    return (int)fmin(ga_least_group_limit(memberships, mount, "cpu", quota_of), INT_MAX);
}

int ga_available_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return ga_min(cores, ga_cgroup_cores(GA_OWN_GROUPS, GA_GROUP_MOUNT));
}

static atomic_int default_threads;

int ga_default_threads(void) {
    return default_threads > 0 ? default_threads : ga_available_cores();
}

void ga_set_default_threads(int threads) {
    default_threads = threads;
}
