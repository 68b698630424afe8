#include "kernels/cpu/relax_lanes.h"

#include "kernels/ops/mm/minimiser.h"

enum { IDLE = -1 };

static size_t workspace_bytes(const struct ga_mm_model *model) {
    return ga_workspace_reals(model) * sizeof(ga_real);
}

/* Gives the number of busy lanes. */
static int refill(const struct ga_relax_batch *batch, struct ga_task_queue *queue,
                  const struct ga_workspace *work, int tasks[GA_LANES],
                  struct ga_descent *descent) {
    int busy = 0;
    for (int lane = 0; lane < GA_LANES; lane++) {
        if (tasks[lane] == IDLE && atomic_load(&queue->next) < queue->end) {
            int task = atomic_fetch_add(&queue->next, 1);
            if (task < queue->end) {
                ga_begin(queue->model, work, batch, &batch->tasks[task], lane, descent);
                tasks[lane] = task;
            }
        }
        busy += tasks[lane] != IDLE;
    }
    return busy;
}

/* An idle lane goes on computing, and nothing reads it. */
static void drain(const struct ga_relax_batch *batch, struct ga_task_queue *queue, void *memory) {
    const struct ga_mm_model *model = queue->model;
    struct ga_workspace work = ga_workspace_in(memory, model);
    memset(memory, 0, (size_t)((char *)work.slopes - (char *)memory));
    struct ga_descent descent = {0};
    int tasks[GA_LANES];
    memset(tasks, IDLE, sizeof tasks);
    int pass = 0;
    for (int busy = 0; (busy = refill(batch, queue, &work, tasks, &descent)) > 0;) {
        for (int i = 0; i < GA_PASSES_PER_FACTOR; i++) {
            ga_mask finished = ga_try(model, &work, pass + i, &descent);
            for (int lane = 0; lane < GA_LANES; lane++) {
                if (tasks[lane] == IDLE || !finished[lane])
                    continue;
                ga_finish(model, &work, batch, tasks[lane], lane, &descent);
                tasks[lane] = IDLE;
                busy--;
            }
            if (busy == 0)
                break;
            ga_step_on(model, &work, pass + i, &descent);
        }
        pass = (pass + GA_PASSES_PER_FACTOR) % (GA_PASSES_PER_FACTOR * GA_HISTORY);
    }
}

const struct ga_relax_lanes GA_FOR_THIS_SET(ga_relax) = {GA_LANES, workspace_bytes, drain};
