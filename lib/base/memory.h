/* How much memory there is. malloc rarely refuses; the kernel kills the process later instead. */
#ifndef GA_BASE_MEMORY_H
#define GA_BASE_MEMORY_H

#include "lib/base/error.h"

/* In bytes: the least of what is installed, and of the limits on this process and on its control
 * groups, by which containers and Slurm ration it. */
double ga_host_memory(void);

/* Whether this many bytes are within that. */
bool ga_fits_in_memory(double bytes);

/* Appends "1.5 GiB of memory, and there is 512 MiB here". */
void ga_error_add_memory(struct ga_error *error, double needed);

#endif
