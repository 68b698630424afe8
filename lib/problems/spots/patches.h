/* The patches of a job, from its text file and in problem.bin. */
#ifndef GA_PROBLEMS_SPOTS_PATCHES_H
#define GA_PROBLEMS_SPOTS_PATCHES_H

#include "kernels/spots.h"
#include "lib/io/binary.h"

enum { GA_MOST_PATCHES = 50000000 }; /* which fit a problem file */

struct ga_patches {
    int count;
    int batch_size;
    int *lines;
    double *pixels; /* count x GA_PATCH_PIXELS */
};

/* Reads a text file straight into the payload of a problem file. */
GA_CHECKED bool ga_patches_compile(const char *path, int batch_size, struct ga_buffer *payload,
                                   int *count, struct ga_buffer *notes, struct ga_error *error);

/* False if the payload is malformed or memory runs out. Free the patches even then. */
GA_CHECKED bool ga_patches_decode(struct ga_patches *patches, struct ga_fields *payload);
void ga_patches_free(struct ga_patches *patches);

const double *ga_patch(const struct ga_patches *patches, int index);

/* The patches in a batch. Batch n starts at patch n x batch_size. */
int ga_patches_in_batch(const struct ga_patches *patches, int batch);

#endif
