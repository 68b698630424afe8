/* How many threads are worth running. */
#ifndef GA_CPU_CORES_H
#define GA_CPU_CORES_H

/* The cores that this process may run on, or fewer if its control groups allow it less time. */
int ga_available_cores(void);

/* What `threads` 0 means in this process: every available core, unless a number above 0 is set. */
int ga_default_threads(void);
void ga_set_default_threads(int threads);

/* The cores' worth of time allowed to the groups listed in the file `memberships`, whose hierarchy
 * is at `mount`. INT_MAX if there is no limit. */
int ga_cgroup_cores(const char *memberships, const char *mount);

#endif
