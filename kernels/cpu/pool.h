/* Threads that share out numbered items. The caller works too, and never waits for a thread that
 * holds no item, so several processes on the same cores do not stall each other at barriers. */
#ifndef GA_CPU_POOL_H
#define GA_CPU_POOL_H

#include "kernels/cpu/cores.h"

struct ga_pool;

typedef void ga_task(void *context, int item, int thread);

/* `threads` 0 means ga_default_threads(). NULL if out of memory. If the system refuses a thread,
 * the pool makes do with fewer. */
struct ga_pool *ga_pool_open(int threads);
void ga_pool_close(struct ga_pool *pool);
int ga_pool_threads(const struct ga_pool *pool);

/* Calls task once for each item in 0 .. items - 1, in any order, and returns when all are done. */
void ga_pool_run(struct ga_pool *pool, ga_task *task, void *context, int items);

#endif
