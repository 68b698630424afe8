/* Shares a batch out among threads. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/relax_lanes.h"
#include "kernels/cpu/simd.h"

struct minimiser {
    const struct ga_mm_model *models;
    const struct ga_relax_lanes *kernel;
    struct ga_pool *pool;
    size_t bytes; /* of memory, for each thread */
    char *memory;
    char description[64];
};

struct job {
    const struct minimiser *minimiser;
    const struct ga_relax_batch *batch;
    struct ga_task_queue *queues;
    int *visits; /* the queue of each item; a long queue has an item for each thread */
};

static const struct ga_relax_lanes *kernel_for(const struct ga_simd_kernels *simd) {
#ifdef __x86_64__
    if (simd != &ga_simd_portable)
        return simd == &ga_simd_avx512 ? &ga_relax_avx512 : &ga_relax_avx2;
#endif
    (void)simd;
    return &ga_relax_portable;
}

static void close_minimiser(void *state) {
    struct minimiser *minimiser = state;
    if (!minimiser)
        return;
    ga_pool_close(minimiser->pool);
    free(minimiser->memory);
    free(minimiser);
}

static void *open_minimiser(const struct ga_relax_config *config, char fault[GA_FAULT_SIZE]) {
    const struct ga_simd_kernels *simd = ga_simd_find(config->simd);
    snprintf(fault, GA_FAULT_SIZE, "%s",
             simd ? "out of memory" : "this processor lacks that instruction set; use auto");
    struct minimiser *minimiser = simd ? calloc(1, sizeof *minimiser) : NULL;
    if (!minimiser)
        return NULL;
    *minimiser = (struct minimiser){.models = config->models,
                                    .kernel = kernel_for(simd),
                                    .pool = ga_pool_open(config->threads)};
    for (int i = 0; i < config->model_count; i++) {
        size_t bytes = minimiser->kernel->bytes(&config->models[i]);
        minimiser->bytes = bytes > minimiser->bytes ? bytes : minimiser->bytes;
    }
    minimiser->bytes += GA_VECTOR_BYTES - minimiser->bytes % GA_VECTOR_BYTES;
    int threads = minimiser->pool ? ga_pool_threads(minimiser->pool) : 0;
    if (threads > 0)
        minimiser->memory = aligned_alloc(GA_VECTOR_BYTES, minimiser->bytes * (size_t)threads);
    if (!minimiser->memory) {
        close_minimiser(minimiser);
        return NULL;
    }
    snprintf(minimiser->description, sizeof minimiser->description, "cpu (%s, %d thread%s)",
             simd->name, threads, threads == 1 ? "" : "s");
    return minimiser;
}

static const char *describe(const void *state) {
    return ((const struct minimiser *)state)->description;
}

static void visit(void *context, int item, int thread) {
    const struct job *job = context;
    const struct minimiser *minimiser = job->minimiser;
    struct ga_task_queue *queue = &job->queues[job->visits[item]];
    if (atomic_load(&queue->next) < queue->end)
        minimiser->kernel->drain(job->batch, queue,
                                 minimiser->memory + minimiser->bytes * (size_t)thread);
}

static bool run(void *state, const struct ga_relax_batch *batch, char fault[GA_FAULT_SIZE]) {
    const struct minimiser *minimiser = state;
    struct job job = {minimiser, batch, calloc((size_t)batch->count + 1, sizeof *job.queues),
                      calloc((size_t)batch->count + 1, sizeof *job.visits)};
    bool ok = job.queues && job.visits;
    int items = 0;
    for (int first = 0, end = 0, queue = 0; ok && first < batch->count; first = end, queue++) {
        int model = batch->tasks[first].model;
        while (end < batch->count && batch->tasks[end].model == model)
            end++;
        job.queues[queue] = (struct ga_task_queue){&minimiser->models[model], first, end};
        int fills = ga_divide_up(end - first, minimiser->kernel->lanes);
        for (int i = ga_min(fills, ga_pool_threads(minimiser->pool)); i > 0; i--)
            job.visits[items++] = queue;
    }
    if (ok)
        ga_pool_run(minimiser->pool, visit, &job, items);
    else
        snprintf(fault, GA_FAULT_SIZE, "out of memory");
    free(job.queues);
    free(job.visits);
    return ok;
}

const struct ga_minimiser ga_cpu_minimiser = {open_minimiser, close_minimiser, describe, run};
