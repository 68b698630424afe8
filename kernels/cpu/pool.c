/* Not OpenMP, whose barriers wait for every thread. On 16 cores it is 4 to 9% slower alone, but two
 * runs that share the cores are each 77 times slower than with this pool. */
#include "kernels/cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Phases follow each other within microseconds, less than a sleeping thread takes to wake. So a
 * thread first spins, and offers its core to other processes every microsecond or so. */
enum { PAUSES_PER_YIELD = 32, PAUSES_BEFORE_SLEEP = 500 * PAUSES_PER_YIELD };

/* Processors fetch cache lines in pairs. */
enum { APART = 128 };

/* The items dealt to one thread. It takes them without touching another core's cache. */
struct share {
    ga_task *task;
    void *context;
    int end;
    atomic_int unclaimed; /* claiming an item keeps the fields above fixed until it is done */
    atomic_int unfinished;
    atomic_bool fresh; /* its thread has yet to look at it */
};

struct worker {
    _Alignas(APART) struct share share;
    _Alignas(APART) atomic_bool asleep;
    sem_t alarm;
    struct ga_pool *pool;
    pthread_t thread;
};

struct ga_pool {
    int threads;
    atomic_bool closing;
    struct worker workers[]; /* the first is the caller */
};

static void wait_a_moment(unsigned waited) {
    if (waited % PAUSES_PER_YIELD == PAUSES_PER_YIELD - 1)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static void work_through(struct share *share, int thread) {
    while (atomic_load(&share->unclaimed) > 0) {
        int left = atomic_fetch_sub(&share->unclaimed, 1);
        if (left <= 0)
            return;
        share->task(share->context, share->end - left, thread);
        atomic_fetch_sub(&share->unfinished, 1);
    }
}

/* A thread's own share, then what is left of the others'. */
static void work(struct ga_pool *pool, int thread) {
    for (int i = thread; i < pool->threads; i++)
        work_through(&pool->workers[i].share, thread);
    for (int i = 0; i < thread; i++)
        work_through(&pool->workers[i].share, thread);
}

/* False once the pool closes. */
static bool wait_for_work(struct worker *worker) {
    for (unsigned waited = 0; !atomic_load(&worker->pool->closing); waited++) {
        if (atomic_load(&worker->share.fresh) && atomic_exchange(&worker->share.fresh, false))
            return true;
        if (waited < PAUSES_BEFORE_SLEEP) {
            wait_a_moment(waited);
            continue;
        }
        atomic_store(&worker->asleep, true);
        if (!atomic_load(&worker->share.fresh))
            sem_wait(&worker->alarm);
        atomic_store(&worker->asleep, false);
        waited = 0;
    }
    return false;
}

static void *serve(void *argument) {
    struct worker *worker = argument;
    while (wait_for_work(worker))
        work(worker->pool, (int)(worker - worker->pool->workers));
    return NULL;
}

struct ga_pool *ga_pool_open(int threads) {
    if (threads == 0)
        threads = ga_default_threads();
    struct ga_pool *pool =
        aligned_alloc(APART, sizeof *pool + (size_t)threads * sizeof(struct worker));
    if (!pool)
        return NULL;
    atomic_init(&pool->closing, false);
    pool->workers[0] = (struct worker){.pool = pool};
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        struct worker *worker = &pool->workers[pool->threads];
        *worker = (struct worker){.pool = pool};
        sem_init(&worker->alarm, 0, 0);
        if (pthread_create(&worker->thread, NULL, serve, worker) != 0)
            break;
    }
    return pool;
}

void ga_pool_close(struct ga_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->closing, true);
    for (int i = 1; i < pool->threads; i++)
        sem_post(&pool->workers[i].alarm);
    for (int i = 1; i < pool->threads; i++) {
        pthread_join(pool->workers[i].thread, NULL);
        sem_destroy(&pool->workers[i].alarm);
    }
    free(pool);
}

int ga_pool_threads(const struct ga_pool *pool) {
    return pool->threads;
}

/* Weakly ordered stores let the cache misses overlap. One barrier then puts them all before the
 * looks at who is asleep. */
static void deal(struct ga_pool *pool, ga_task *task, void *context, int items) {
    int takers = items < pool->threads ? items : pool->threads;
    int end = items;
    for (int i = takers - 1; i >= 0; i--) {
        struct share *share = &pool->workers[i].share;
        int count = (int)(((int64_t)end + i) / (i + 1));
        share->task = task;
        share->context = context;
        share->end = end;
        atomic_store_explicit(&share->unfinished, count, memory_order_relaxed);
        atomic_store_explicit(&share->unclaimed, count, memory_order_release);
        atomic_store_explicit(&share->fresh, true, memory_order_release);
        end -= count;
    }
    atomic_fetch_add(&pool->workers[0].share.unfinished, 0);
    for (int i = 1; i < takers; i++) {
        struct worker *worker = &pool->workers[i];
        if (atomic_load(&worker->asleep) && atomic_exchange(&worker->asleep, false))
            sem_post(&worker->alarm);
    }
}

void ga_pool_run(struct ga_pool *pool, ga_task *task, void *context, int items) {
    if (items == 1 || pool->threads == 1) {
        for (int item = 0; item < items; item++)
            task(context, item, 0);
        return;
    }
    deal(pool, task, context, items);
    work(pool, 0);
    for (int i = 0; i < pool->threads; i++)
        for (unsigned waited = 0; atomic_load(&pool->workers[i].share.unfinished) > 0; waited++)
            wait_a_moment(waited);
}
