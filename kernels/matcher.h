/* Finds, for many sequences at once, the first centre that may absorb each. A sequence with none
 * gets its own rank. */
#ifndef GA_MATCHER_H
#define GA_MATCHER_H

#include "kernels/backend.h"
#include "kernels/ops/hamming.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most sequences in one call. */
enum { GA_MATCH_BLOCK = 4096 };

struct ga_pool;

/* Only centres from rank `from` on count. */
int ga_cpu_find_centre(const struct ga_centre_index *index, int rank, int from);

void ga_cpu_match(const struct ga_centre_index *index, struct ga_pool *pool, int first, int count,
                  int *found);

/* A GPU works on its own copy of the index. */
struct ga_gpu_matcher {
    /* NULL on failure, with the cause in `fault`. */
    void *(*open)(const struct ga_centre_index *index, char fault[GA_FAULT_SIZE]);
    void (*close)(void *state);
    /* First files the centres, at most a block of them, that were added since the last call. */
    bool (*match)(void *state, const struct ga_filing *filings, size_t filing_count, int first,
                  int count, int *found, char fault[GA_FAULT_SIZE]);
};

/* NULL, with the reason in `fault`, without a usable GPU or in a build without CUDA. */
const struct ga_gpu_matcher *ga_find_cuda_matcher(char fault[GA_FAULT_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
