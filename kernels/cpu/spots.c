#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"
#include "kernels/cpu/spot_lanes.h"

struct fitting {
    const struct ga_spot_work *work;
    ga_spot_kernel *kernel;
    struct ga_particle_lanes *particles; /* a swarm's worth for each thread */
};

static ga_spot_kernel *kernel_for(const struct ga_simd_kernels *simd) {
#ifdef __x86_64__
    if (simd != &ga_simd_portable)
        return simd == &ga_simd_avx512 ? ga_fit_spots_avx512 : ga_fit_spots_avx2;
#endif
    (void)simd;
    return ga_fit_spots_portable;
}

static void fit_group(void *context, int group, int thread) {
    const struct fitting *fitting = context;
    fitting->kernel(fitting->work, group * GA_SPOT_LANES,
                    fitting->particles + ga_row(thread, fitting->work->search.particles));
}

bool ga_cpu_fit_spots(const struct ga_spot_work *work, const struct ga_simd_kernels *simd,
                      struct ga_pool *pool) {
    size_t particles = ga_row(ga_pool_threads(pool), work->search.particles);
    struct fitting fitting = {
        work, kernel_for(simd),
        aligned_alloc(GA_VECTOR_BYTES, particles * sizeof *fitting.particles)};
    if (!fitting.particles)
        return false;
    ga_pool_run(pool, fit_group, &fitting, ga_divide_up(work->count, GA_SPOT_LANES));
    free(fitting.particles);
    return true;
}
