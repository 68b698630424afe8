/* The hot loops, compiled once per instruction set and chosen at run time. */
#ifndef GA_CPU_SIMD_H
#define GA_CPU_SIMD_H

#include "kernels/backend.h"

enum {
    GA_BATCH = 16,       /* genomes scored together: a multiple of every vector width */
    GA_TILE_ROWS = 12,   /* table rows held in registers together */
    GA_VECTOR_BYTES = 64 /* the widest vector, and the alignment of scratch space */
};

struct ga_simd_kernels {
    const char *name;
    /* Children first .. end - 1 of an island, whose children start at `children`. */
    void (*breed)(const struct ga_operators *ops, const struct ga_island *island, int first,
                  int end, float *children);
    /* Adds one dataset to GA_BATCH costs, of which the first `count` matter. The set's table is
     * in tiles (see scorer.c); `genes` is genes x GA_BATCH; `scratch` holds a vector for each row,
     * rounded up to a power of two, two tiles to spare, and one more for each weighted row. */
    void (*score)(const struct ga_dispersion_set *set, const float *genes, int count, void *scratch,
                  int64_t *costs);
};

extern const struct ga_simd_kernels ga_simd_portable, ga_simd_avx2, ga_simd_avx512;

/* NULL if this processor lacks the instructions. GA_SIMD_AUTO gives the widest it has. */
const struct ga_simd_kernels *ga_simd_find(enum ga_simd wanted);

#endif
