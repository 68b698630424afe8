/* The limits of control groups, by which containers and Slurm ration cores and memory. */
#ifndef GA_CPU_CGROUPS_H
#define GA_CPU_CGROUPS_H

#define GA_OWN_GROUPS "/proc/self/cgroup"
#define GA_GROUP_MOUNT "/sys/fs/cgroup"

/* What the files in one group's folder allow; INFINITY if they set no limit. */
typedef double ga_group_limit(const char *folder);

/* The least limit of a controller's groups, which the file `memberships` lists, and of those above
 * them in the hierarchy at `mount`. */
double ga_least_group_limit(const char *memberships, const char *mount, const char *controller,
                            ga_group_limit *limit_of);
/* The first numbers in one of a group's files; 0 for those it lacks, and for "max". */
void ga_read_group_file(const char *folder, const char *name, double *numbers, int count);

#endif
