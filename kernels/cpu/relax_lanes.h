/* The minimiser with a conformer to each lane, compiled once per instruction set. */
#ifndef GA_CPU_RELAX_LANES_H
#define GA_CPU_RELAX_LANES_H

#include <stdatomic.h>

#include "kernels/relax.h"

/* Neighbouring tasks of one molecule, which threads take as their lanes fall free. */
struct ga_task_queue {
    const struct ga_mm_model *model;
    atomic_int next;
    int end;
};

struct ga_relax_lanes {
    int lanes;
    size_t (*bytes)(const struct ga_mm_model *model);
    /* Works until the queue is empty, in that much memory, aligned for vectors. */
    void (*drain)(const struct ga_relax_batch *batch, struct ga_task_queue *queue, void *memory);
};

extern const struct ga_relax_lanes ga_relax_portable, ga_relax_avx2, ga_relax_avx512;

#endif
