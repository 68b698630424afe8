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
     * in tiles (see scorer.c); `genes` is genes x GA_BATCH; `scratch` holds ga_scratch_vectors. */
    void (*score)(const struct ga_dispersion_set *set, const float *genes, int count, void *scratch,
                  int64_t *costs);
};

extern const struct ga_simd_kernels ga_simd_portable, ga_simd_avx2, ga_simd_avx512;

/* A network pads its rows to a power of two, and weighted rows keep their residuals beside it.
 * Buckets take up to three and a half vectors for each row, and seldom touch two. */
static inline size_t ga_scratch_vectors(const struct ga_dispersion_set *set) {
    size_t rows = (size_t)set->rows;
    size_t padded = (size_t)ga_power_of_two(set->rows);
    return (set->row_weights ? padded + rows : 7 * rows / 2) + 3 * (size_t)GA_TILE_ROWS;
}

/* NULL if this processor lacks the instructions. GA_SIMD_AUTO gives the widest it has. */
const struct ga_simd_kernels *ga_simd_find(enum ga_simd wanted);

#endif
