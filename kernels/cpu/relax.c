/* Shares a batch out among threads. */
#include "kernels/cpu/relax.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/cpu/relax_lanes.h"

static const struct ga_relax_lanes *kernel_for(const struct ga_simd_kernels *simd) {
#ifdef __x86_64__
    if (simd != &ga_simd_portable)
        return simd == &ga_simd_avx512 ? &ga_relax_avx512 : &ga_relax_avx2;
#endif
    (void)simd;
    return &ga_relax_portable;
}

bool ga_cpu_relaxer_open(struct ga_cpu_relaxer *relaxer, const struct ga_mm_model *models,
                         int model_count, const struct ga_simd_kernels *simd,
                         struct ga_pool *pool) {
    *relaxer = (struct ga_cpu_relaxer){.models = models, .kernel = kernel_for(simd), .pool = pool};
    for (int i = 0; i < model_count; i++) {
        size_t bytes = relaxer->kernel->bytes(&models[i]);
        relaxer->bytes = bytes > relaxer->bytes ? bytes : relaxer->bytes;
    }
    relaxer->bytes += GA_VECTOR_BYTES - relaxer->bytes % GA_VECTOR_BYTES;
    relaxer->memory =
        aligned_alloc(GA_VECTOR_BYTES, relaxer->bytes * (size_t)ga_pool_threads(pool));
    return relaxer->memory != NULL;
}

enum { QUEUES_AT_ONCE = 256 };

struct job {
    const struct ga_cpu_relaxer *relaxer;
    const struct ga_relax_batch *batch;
    int queue_count;
    struct ga_task_queue queues[QUEUES_AT_ONCE];
};

/* Every queue is begun before a second thread joins any. */
static void visit(void *context, int item, int thread) {
    struct job *job = context;
    const struct ga_cpu_relaxer *relaxer = job->relaxer;
    struct ga_task_queue *queue = &job->queues[item % job->queue_count];
    if (atomic_load(&queue->next) < queue->end)
        relaxer->kernel->drain(job->batch, queue,
                               relaxer->memory + relaxer->bytes * (size_t)thread);
}

void ga_cpu_relax(const struct ga_cpu_relaxer *relaxer, const struct ga_relax_batch *batch) {
    struct job job = {.relaxer = relaxer, .batch = batch};
    for (int end = 0; end < batch->count; job.queue_count = 0) {
        int longest = 0;
        while (end < batch->count && job.queue_count < QUEUES_AT_ONCE) {
            int first = end;
            int model = batch->tasks[first].model;
            while (end < batch->count && batch->tasks[end].model == model)
                end++;
            job.queues[job.queue_count++] =
                (struct ga_task_queue){&relaxer->models[model], first, end};
            longest = ga_max(longest, end - first);
        }
        int visits =
            ga_min(ga_divide_up(longest, relaxer->kernel->lanes), ga_pool_threads(relaxer->pool));
        ga_pool_run(relaxer->pool, visit, &job, visits * job.queue_count);
    }
}

/* --- The same, on threads of its own */

struct minimiser {
    struct ga_cpu_relaxer relaxer;
    char description[64];
};

static void close_minimiser(void *state) {
    struct minimiser *minimiser = state;
    if (!minimiser)
        return;
    ga_pool_close(minimiser->relaxer.pool);
    free(minimiser->relaxer.memory);
    free(minimiser);
}

static void *open_minimiser(const struct ga_relax_config *config, char fault[GA_FAULT_SIZE]) {
    const struct ga_simd_kernels *simd = ga_simd_find(config->simd);
    snprintf(fault, GA_FAULT_SIZE, "%s",
             simd ? "out of memory" : "this processor lacks that instruction set; use auto");
    struct minimiser *minimiser = simd ? calloc(1, sizeof *minimiser) : NULL;
    struct ga_pool *pool = minimiser ? ga_pool_open(config->threads) : NULL;
    if (!pool || !ga_cpu_relaxer_open(&minimiser->relaxer, config->models, config->model_count,
                                      simd, pool)) {
        close_minimiser(minimiser);
        return NULL;
    }
    int threads = ga_pool_threads(pool);
    snprintf(minimiser->description, sizeof minimiser->description, "cpu (%s, %d thread%s)",
             simd->name, threads, threads == 1 ? "" : "s");
    return minimiser;
}

static const char *describe(const void *state) {
    return ((const struct minimiser *)state)->description;
}

static bool run(void *state, const struct ga_relax_batch *batch, char fault[GA_FAULT_SIZE]) {
    *fault = '\0';
    ga_cpu_relax(&((const struct minimiser *)state)->relaxer, batch);
    return true;
}

const struct ga_minimiser ga_cpu_minimiser = {open_minimiser, close_minimiser, describe, run};
