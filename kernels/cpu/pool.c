#include "kernels/cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* Phases follow each other within microseconds, less than a sleeping thread takes to wake. */
enum { YIELDS_BEFORE_SLEEP = 1000 };

struct worker {
    struct ga_pool *pool;
    pthread_t thread;
    int number;
};

struct ga_pool {
    ga_task *task;
    void *context;
    int items;
    atomic_int unclaimed; /* claiming an item keeps the three fields above fixed until it is done */
    atomic_int unfinished;
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int threads;
    struct worker workers[];
};

int ga_available_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static atomic_int default_threads;

int ga_default_threads(void) {
    int threads = atomic_load(&default_threads);
    return threads > 0 ? threads : ga_available_cores();
}

void ga_set_default_threads(int threads) {
    atomic_store(&default_threads, threads);
}

static void work(struct ga_pool *pool, int thread) {
    int left = atomic_load(&pool->unclaimed);
    while (left > 0) {
        if (atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1)) {
            pool->task(pool->context, pool->items - left, thread);
            atomic_fetch_sub(&pool->unfinished, 1);
            left = atomic_load(&pool->unclaimed);
        }
    }
}

static bool is_idle(struct ga_pool *pool) {
    return atomic_load(&pool->unclaimed) == 0 && !atomic_load(&pool->closing);
}

static void wait_for_work(struct ga_pool *pool) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (!is_idle(pool))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    if (is_idle(pool))
        pthread_cond_wait(&pool->wake, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void wake_workers(struct ga_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument) {
    struct worker *worker = argument;
    while (!atomic_load(&worker->pool->closing)) {
        work(worker->pool, worker->number);
        wait_for_work(worker->pool);
    }
    return NULL;
}

struct ga_pool *ga_pool_open(int threads) {
    if (threads == 0)
        threads = ga_default_threads();
    struct ga_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(struct worker));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        struct worker *worker = &pool->workers[pool->threads];
        *worker = (struct worker){.pool = pool, .number = pool->threads};
        if (pthread_create(&worker->thread, NULL, serve, worker) != 0)
            break;
    }
    return pool;
}

void ga_pool_close(struct ga_pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->closing, true);
    wake_workers(pool);
    for (int i = 1; i < pool->threads; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int ga_pool_threads(const struct ga_pool *pool) {
    return pool->threads;
}

void ga_pool_run(struct ga_pool *pool, ga_task *task, void *context, int items) {
    if (items == 1 || pool->threads == 1) {
        for (int item = 0; item < items; item++)
            task(context, item, 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->items = items;
    atomic_store(&pool->unfinished, items);
    atomic_store(&pool->unclaimed, items);
    wake_workers(pool);
    work(pool, 0);
    while (atomic_load(&pool->unfinished) > 0)
        sched_yield();
}
