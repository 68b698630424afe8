/* Threads that share out numbered items. The caller works too, and never waits for a thread that
 * holds no item, so several processes on the same cores do not stall each other at barriers. */
#ifndef GA_CPU_POOL_H
#define GA_CPU_POOL_H

struct ga_pool;

typedef void ga_task(void *context, int item, int thread);

/* The cores that this process may run on. */
int ga_available_cores(void);

/* What `threads` 0 means in this process: every available core, unless a number above 0 is set. */
int ga_default_threads(void);
void ga_set_default_threads(int threads);

/* NULL if out of memory. If the system refuses a thread, the pool makes do with fewer. */
struct ga_pool *ga_pool_open(int threads);
void ga_pool_close(struct ga_pool *pool);
int ga_pool_threads(const struct ga_pool *pool);

/* Calls task once for each item in 0 .. items - 1, and returns when all are done. */
void ga_pool_run(struct ga_pool *pool, ga_task *task, void *context, int items);

#endif
