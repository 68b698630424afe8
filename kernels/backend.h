/* A back end holds one shard's islands and runs phases on all of them at once. Each island has
 * parents, sorted best first, and room for as many children. Phases may be queued: only the two
 * read functions wait for them, and report the first failure of any. */
#ifndef GA_BACKEND_H
#define GA_BACKEND_H

#include "kernels/ops/breeding.h"
#include "kernels/ops/dispersion.h"
#include "kernels/ops/migration.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GA_FAULT_SIZE = 256 };

enum ga_simd { GA_SIMD_AUTO, GA_SIMD_PORTABLE, GA_SIMD_AVX2, GA_SIMD_AVX512 };

struct ga_shard {
    int islands;
    int size; /* individuals per island */
    int genes;
    int first_island; /* islands in all earlier shards */
    uint64_t seed;
    struct ga_operators operators;
    struct ga_migration migration;
};

struct ga_backend_config {
    struct ga_shard shard;
    const struct ga_dispersion *objective; /* copied by open */
    int threads;                           /* CPU only; 0 for every core this process may use */
    enum ga_simd simd;                     /* CPU only */
};

/* The next parents are the best `size` of the best `parents` parents and the best `taken` of the
 * first `offered` children. Ties go to parents, then to the lower index. */
struct ga_survival {
    int parents, offered, taken;
};

struct ga_backend {
    /* NULL on failure, with the cause in `fault`. */
    void *(*open)(const struct ga_backend_config *config, char fault[GA_FAULT_SIZE]);
    void (*close)(void *state);
    const char *(*describe)(const void *state);

    /* These fill the children. */
    void (*load)(void *state, const float *genes);
    void (*spawn)(void *state, int first_starter);
    void (*breed)(void *state, int generation);
    void (*fetch_migrants)(void *state, int generation); /* with their costs */

    void (*build_wheels)(void *state);
    void (*score)(void *state); /* first repairs the children: see ops/terms.h */
    void (*select)(void *state, struct ga_survival survival);

    /* NULL, or what went wrong. */
    const char *(*read_best)(void *state, int64_t *cost_per_island);
    const char *(*read_parents)(void *state, float *genes, int64_t *costs);
};

extern const struct ga_backend ga_cpu_backend;

/* Picks the GPU that this thread will open: shards take the visible ones in turn. NULL, with the
 * reason in `fault`, without a usable GPU or in a build without CUDA. */
const struct ga_backend *ga_find_cuda_backend(int shard, char fault[GA_FAULT_SIZE]);

GA_OP struct ga_occasion ga_shard_occasion(const struct ga_shard *shard, int island,
                                           int generation) {
    struct ga_occasion at = {shard->seed, generation, shard->first_island + island};
    return at;
}

/* `wheels` holds running totals of mating shares over the whole shard, starting from zero. */
GA_OP struct ga_island ga_shard_island(const struct ga_shard *shard, int island, int generation,
                                       const float *parents, const uint64_t *wheels) {
    int first = island * shard->size;
    struct ga_island view = {ga_shard_occasion(shard, island, generation), shard->size,
                             shard->genes, parents + ga_row(first, shard->genes), wheels + first};
    return view;
}

#ifdef __cplusplus
}
#endif

#endif
