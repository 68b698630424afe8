/* Fits a centre to each of many patches, with one swarm for each. A swarm's best is the lowest of
 * its particles' bests after the last generation; ties go to the lower particle. */
#ifndef GA_SPOTS_H
#define GA_SPOTS_H

#include "kernels/backend.h"
#include "kernels/ops/spot.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ga_pool;
struct ga_simd_kernels;

struct ga_spot_work {
    struct ga_spot_search search;
    int count;
    const double *pixels; /* count x GA_PATCH_PIXELS */
    struct ga_centre *centres;
    /* NULL, or count x (generations + 1), for each swarm's best until it stops. CPU only. */
    struct ga_centre *trails;
};

/* False if out of memory. */
bool ga_cpu_fit_spots(const struct ga_spot_work *work, const struct ga_simd_kernels *simd,
                      struct ga_pool *pool);

/* On the GPU that ga_find_cuda_backend picked. False, with the cause in `fault`, on failure. */
bool ga_cuda_fit_spots(const struct ga_spot_work *work, char fault[GA_FAULT_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
