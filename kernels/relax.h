/* Minimises a batch of conformers, of any of several molecules and under any sets of amplitudes. A
 * result depends on its own task alone: not on the device, nor on the rest of the batch. */
#ifndef GA_RELAX_H
#define GA_RELAX_H

#include "kernels/backend.h"
#include "kernels/ops/mm/model.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ga_relax_task {
    int64_t start, end; /* where its poses are in the batch; tasks may share a start */
    int64_t amplitudes; /* where its set begins */
    int32_t model;
    int32_t most_passes; /* of one gradient each; 1 only evaluates the start */
    float tolerance;     /* on the root mean square of the gradient, in kcal/mol/A */
};

struct ga_minimum {
    float energy;  /* without the holds or constant terms; infinite if the start has none */
    float holding; /* the energy of the holds */
    int32_t passes;
    int32_t converged;
};

/* An end is a pose too, so it can be the warm start of a later task. It may replace its own
 * start. */
struct ga_relax_batch {
    int count;
    const struct ga_relax_task *tasks; /* on a CPU, it is quickest if a molecule's are together */
    const float *starts, *amplitudes;
    float *ends, *gradients; /* both laid out alike; either may be NULL */
    struct ga_minimum *minima;
    size_t start_floats, amplitude_floats, end_floats;
};

struct ga_relax_config {
    const struct ga_mm_model *models; /* these outlive the minimiser */
    int model_count;
    int threads;       /* CPU only; 0 for every core */
    enum ga_simd simd; /* CPU only */
};

/* The functions that can fail give NULL or false, with the cause in `fault`. */
struct ga_minimiser {
    void *(*open)(const struct ga_relax_config *config, char fault[GA_FAULT_SIZE]);
    void (*close)(void *state);
    const char *(*describe)(const void *state);
    bool (*run)(void *state, const struct ga_relax_batch *batch, char fault[GA_FAULT_SIZE]);
};

extern const struct ga_minimiser ga_cpu_minimiser;

/* On the GPU that ga_find_cuda_backend picked. NULL in a build without CUDA. */
const struct ga_minimiser *ga_cuda_minimiser(void);

#ifdef __cplusplus
}
#endif

#endif
